# METADATA
# title: The signer is not trusted for this id
# description: Every configured signer that made the signature is limited to other ids. Both profiles deny.
# custom:
#   remedy: Restore the skill's own name, or add its id to that signer's skills in config.yaml.
#   controls: [AST01, AST02, CM-14, SI-7(15), SR-4, PW.4.4]
#   settings: [signers]
#   assesses: [signatures]
package rules.signature.scope

import data.skillvisa.lib

deny contains {"file": signature.file, "msg": msg} if {
	some signature in input.skill.signatures
	signature.signers != []

	every name in signature.signers {
		not name in lib.signers_in_scope
	}

	ids := {input.skill.id} | {harness.id | some harness in input.skill.harnesses}
	msg := $"is from {lib.listed(signature.signers)}, who may not sign a skill that loads as {lib.listed(ids)}"
}
