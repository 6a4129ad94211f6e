# METADATA
# title: The skill is revoked
# description: >-
#   Its digest, content digest, id, plugin, signer or source is listed under revoked. Any record of a source counts,
#   even a claim, and whether or not the skill has changed. Nothing lifts this rule.
# custom:
#   remedy: Remove the skill, and ask whoever revoked it for a replacement.
#   controls: [AST01, AST02, SR-11, SI-7, CM-7(5), PW.4.4]
#   settings: [revoked]
#   final: true
package rules.provenance.revoked

import data.skillvisa.lib

deny contains $"{what} is revoked{_why(match)}" if some [match, what] in _matched

_matched contains [digest, digest] if {
	some digest in {input.skill.digest, input.skill.content_digest}
	digest in data.config.revoked
}

_matched contains [$"signer:{name}", $"its signer {name}"] if {
	some signature in input.skill.signatures
	some name in signature.signers
	$"signer:{name}" in data.config.revoked
}

_matched contains [$"skill:{pattern}", $"the id {pattern}"] if {
	some pattern in _patterns("skill:")
	lib.restricts(pattern)
}

_matched contains [$"plugin:{pattern}", $"its plugin {plugin.id}"] if {
	plugin := input.skill.plugin
	plugin.id != ""
	some pattern in _patterns("plugin:")
	some name in {plugin.id, plugin.name}
	lib.matches(lower(pattern), lower(name))
}

# Many hosts ignore letter case, so a restriction does.
_matched contains [$"source:{pattern}", $"its source {source}"] if {
	some pattern in _patterns("source:")
	some origin in lib.origins
	some source in {origin.source, origin.marketplace}
	lib.matches_source(lower(pattern), lower(_unblanked(source, split(pattern, "/"))))
}

# An element that looked like a secret is blanked in the facts, so it may be the one that the pattern has there.
_unblanked(source, wanted) := concat("/", [_element(element, wanted, i) | some i, element in split(source, "/")])

_element(element, wanted, i) := wanted[i] if {
	contains(element, "***")
} else := element

_patterns(kind) := {trim_prefix(match, kind) | some match in data.config.revoked; startswith(match, kind)}

_why(match) := $": {concat(", ", notes)}" if {
	notes := [note |
		some revocation in data.config.revocations
		revocation.match == match
		some note in [revocation.reason, revocation.ticket]
		note != ""
	]
	notes != []
} else := ""
