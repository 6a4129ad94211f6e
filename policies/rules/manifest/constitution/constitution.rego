# METADATA
# title: A Skillware skill takes secrets and has no constitution
# description: A constitution tells the agent how the skill may be used. It binds no code. Baseline warns; strict denies.
# custom:
#   remedy: Add a constitution to manifest.yaml that says what the skill may and may not do with its secrets.
#   controls: [AST04, AST09]
#   needs: [declared.env]
package rules.manifest.constitution

import data.skillvisa.lib

deny contains _finding if lib.strict

warn contains _finding if not lib.strict

_finding := {"msg": $"takes {lib.listed(secrets)} and has no constitution", "file": input.skill.manifest.file} if {
	input.skill.manifest.format == "skillware"
	input.skill.manifest.constitution == []

	secrets := {name | some name in input.skill.declared.env; lib.secret_like(name)}
	count(secrets) > 0
}
