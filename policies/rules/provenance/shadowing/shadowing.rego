# METADATA
# title: The skill hides another with the same id
# description: >-
#   A harness would load this skill in place of one with other content, and it is not approved under that id.
#   Baseline denies it if it is external or hides a bundled or managed skill, and otherwise warns; strict denies.
# custom:
#   remedy: Remove or rename one of the two. If the override is meant, approve this copy with skillvisa review.
#   controls: [AST02, SR-4, SR-11, PW.4.1]
#   needs: [shadowing.shadows]
package rules.provenance.shadowing

import data.skillvisa.lib

deny contains _message(other) if {
	some other in _hidden
	_denied(other)
}

warn contains _message(other) if {
	some other in _hidden
	not _denied(other)
}

_hidden contains other if {
	some other in input.skill.shadowing.shadows
	not other.id in lib.approved_ids
}

_denied(other) if other.tier in {"bundled", "managed"}

_denied(_) if input.skill.tier == "external"

_denied(_) if lib.strict

_message(other) := $"{input.skill.path} hides the {other.tier} {other.id} at {other.path} in {harnesses}" if {
	harnesses := lib.listed({copy.harness | some copy in _hidden; copy.path == other.path})
}
