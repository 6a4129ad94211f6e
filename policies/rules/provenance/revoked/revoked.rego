# METADATA
# title: The skill is revoked
# description: >-
#   Its digest, content digest, id, plugin, signer or source is listed under revoked. Any record of a source counts,
#   even a claim, and whether or not the skill has changed. A plugin is revoked with anything that it holds, and so are
#   a project's settings with a plugin or marketplace that they name. Nothing lifts this rule.
# custom:
#   remedy: Remove it, as skillvisa remove --revoked does, and ask whoever revoked it for a replacement.
#   controls: [AST01, AST02, SR-11, SI-7, CM-7(5), PW.4.4]
#   settings: [revoked]
#   final: true
package rules.provenance.revoked

import data.skillvisa.lib

deny contains $"{what} is revoked{_why(match)}" if some [match, what] in _matched

deny contains $"it holds {held.id}, and {what} is revoked{_why(match)}" if {
	some held in input.skill.plugin.holds
	found := _own with input.skill as held
	some [match, what] in found
}

deny contains $"its plugin {input.skill.plugin.id} is denied: {denial.message}" if {
	count(_matched) == 0
	some denial in input.skill.plugin.denials
	denial.rule == "provenance.revoked"
}

_matched contains pair if some pair in _own

_matched contains [match, $"{what}, of its plugin {plugin.id},"] if {
	some plugin in input.skill.plugin.covered_by
	found := _own with input.skill as plugin
	some [match, what] in (found - _own)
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

_matched contains [$"source:{pattern}", $"the source {setting.source}"] if {
	some pattern in _patterns("source:")
	some setting in input.skill.settings
	lib.matches_source(lower(pattern), lower(setting.source))
}

_matched contains [$"plugin:{pattern}", $"the plugin {setting.name}"] if {
	some pattern in _patterns("plugin:")
	some setting in input.skill.settings
	setting.kind == "plugin"
	some name in {setting.name, split(setting.name, "@")[0]}
	lib.matches(lower(pattern), lower(name))
}

_own contains [digest, digest] if {
	some digest in {input.skill.digest, input.skill.content_digest}
	digest in data.config.revoked
}

_own contains [$"signer:{name}", $"its signer {name}"] if {
	some signature in input.skill.signatures
	some name in signature.signers
	$"signer:{name}" in data.config.revoked
}

_own contains [$"skill:{pattern}", $"the id {pattern}"] if {
	some pattern in _patterns("skill:")
	lib.restricts(pattern)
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
