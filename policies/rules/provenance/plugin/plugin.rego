# METADATA
# title: The skill's plugin is denied
# description: >-
#   A skill can call anything in its plugin, so it is denied with the plugin. Under baseline, a skill that is reviewed by
#   itself still loads from a plugin that was never approved, but not from one that has changed since its approval.
# custom:
#   remedy: Run skillvisa explain with the plugin's id, and settle what denies it.
#   controls: [AST01, AST02, SR-4, CM-7(5), PW.4.1]
#   needs: [plugin.denials]
package rules.provenance.plugin

import data.skillvisa.lib

deny contains {"msg": $"its plugin {input.skill.plugin.id} is denied by {rules}: {first.message}", "remedy": first.remedy} if {
	denials := [denial | some denial in input.skill.plugin.denials; not _excused(denial.rule)]
	first := denials[0]
	rules := lib.listed({denial.rule | some denial in denials})
}

# These rules give the skill a finding of its own.
_excused("provenance.revoked")

_excused(rule) if {
	rule in {"provenance.unreviewed", "provenance.untrusted_project"}
	not lib.reviewed
}

_excused(rule) if {
	rule in {"provenance.unreviewed", "provenance.untrusted_project"}
	not lib.strict
	every plugin in input.skill.plugin.covered_by {
		plugin.pins == []
	}
}
