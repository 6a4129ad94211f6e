# METADATA
# title: An unreviewed skill asks for secrets
# description: It declares a variable whose name suggests a secret, and is not reviewed. Baseline warns; strict denies.
# custom:
#   remedy: Check what the skill does with each, give it a key of least privilege, and approve it with skillvisa review.
#   controls: [AST03, AC-6, PO.5.2]
#   needs: [declared.env]
package rules.manifest.sensitive_env

import data.skillvisa.lib

deny contains _finding if lib.strict

warn contains _finding if not lib.strict

_finding := {"msg": $"asks for {lib.listed(_secrets)}", "file": input.skill.manifest.file} if {
	count(_secrets) > 0
	not lib.reviewed
}

_secrets contains name if {
	some name in input.skill.declared.env
	lib.secret_like(name)
}

_secrets contains "the whole environment" if "*" in input.skill.declared.env
