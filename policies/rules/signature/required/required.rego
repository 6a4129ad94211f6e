# METADATA
# title: The signature that this id requires is not there
# description: >-
#   An entry of required_signers matches the skill's id or an alias, and the skill is not wholly and validly signed
#   by that signer, or was signed under another name. Both profiles deny.
# custom:
#   remedy: Replace the skill with the one that its signer published under this name.
#   controls: [AST01, AST02, CM-14, SI-7(15), SR-4, SR-11, PW.4.4]
#   settings: [required_signers]
#   assesses: [signatures]
package rules.signature.required

import data.skillvisa.lib

deny contains $"needs the signer {required.signer}, as it matches {required.skill}, and {_state}" if {
	some required in data.config.required_signers
	lib.restricts(required.skill)
	not required.signer in lib.trusted_signers
}

deny contains $"loads as {id}, but {required.signer} signed it as {lib.listed(_signed_names)}" if {
	not lib.is_plugin
	some required in data.config.required_signers
	required.signer in lib.trusted_signers

	some id in ({input.skill.id} | {harness.id | some harness in input.skill.harnesses})
	lib.matches(lower(required.skill), lower(id))

	every name in _signed_names {
		not lib.same_name(name, id)
	}
}

default _state := "has no valid signature of theirs over all its files"

_state := "is not signed" if input.skill.signatures == []

# The signature covers the manifest. A name there such as finance/report says more than the folder's.
_signed_names := {input.skill.manifest.name} if {
	contains(input.skill.manifest.name, "/")
} else := {input.skill.manifest.name, input.skill.signatures[0].signed_name} - {""}
