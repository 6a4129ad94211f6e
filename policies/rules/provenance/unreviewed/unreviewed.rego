# METADATA
# title: Nobody has reviewed the skill
# description: >-
#   The skill is not bundled or managed, not approved at its present digest, not signed by a trusted signer, and not
#   published by a trusted source. A lock that came with it proves integrity, not review. Baseline denies external
#   skills and warns of the user's; strict denies all.
# custom:
#   remedy: Read the skill and approve it with skillvisa review, or trust its source or its signer.
#   controls: [AST01, AST02, AST09, SR-4, CM-7(5), CM-11, PW.4.1, PO.4.1]
package rules.provenance.unreviewed

import data.skillvisa.lib

deny contains _finding if {
	_denied
	not lib.reviewed
}

warn contains _finding if {
	input.skill.tier == "user"
	not _denied
	not lib.reviewed
}

_denied if input.skill.tier == "external"

_denied if lib.strict

_finding := {"msg": lib.since(pin), "remedy": _approve} if {
	stale := [pin | some pin in input.skill.pins; pin.source == "approval"]
	pin := stale[0]
} else := {"msg": $"its plugin has {lib.since(pin)}", "remedy": _approve} if {
	pin := input.skill.plugin.covered_by[0].pins[0]
} else := {"msg": $"nobody has reviewed this {input.skill.tier} {_what}{_unpublished}", "remedy": $"{_approve}{_or_trust}"}

default _what := "skill, which is in no known root"

_what := "plugin" if {
	lib.is_plugin
} else := $"skill from {input.skill.root.source}" if {
	input.skill.root.source != ""
}

_approve := lib.ask_organisation if {
	data.config.locked
} else := "Read it, then install it again with --approve --reason TEXT" if {
	input.request.action == "install"
} else := $"Read it and decide with: skillvisa review {lib.shell_word(lib.review_path)}"

default _unpublished := ""

_unpublished := $"; its source {origin.source} is trusted, but {origin.reason}" if {
	origin := input.skill.origin
	origin.reason != ""
	_is_trusted(origin.source)
	not _suggested
}

default _or_trust := ""

_or_trust := $" (or, if you trust its publisher: skillvisa trust add {_suggested})" if {
	not data.config.locked
	_suggested != ""
} else := " (or, if your team wrote it, give its folder a tier under roots in config.yaml)" if {
	not data.config.locked
	input.skill.tier == "external"
	input.skill.root.in_project
}

# What to trust so that this skill would count as reviewed.
_suggested := concat(" ", [lib.shell_word(source) | some source in _needed(usable[0]); not _is_trusted(source)]) if {
	input.skill.origin.source != ""
	usable := [origin |
		some origin in lib.origins
		origin.assurance == "recorded"
		lib.as_published(origin)
		"HEAD" in origin.published_on
	]
	some source in _needed(usable[0])
	not _is_trusted(source)
}

_needed(origin) := {origin.source, origin.marketplace} if {
	origin.via == "catalogue"
} else := {origin.source}

_is_trusted(source) if {
	some entry in data.config.trusted_sources
	lib.matches_source(entry.source, source)
}
