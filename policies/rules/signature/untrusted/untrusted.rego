# METADATA
# title: No configured signer made the signature
# description: >-
#   The skill is signed, but not by anybody under signers, so that is no review. Both profiles warn. An approved skill
#   needs no other review and passes, unless the rule's level is deny.
# custom:
#   remedy: If you trust the publisher, add their root certificate, key or identity under signers in config.yaml.
#   controls: [AST01, AST02, CM-14, SI-7(15), SR-4, PW.4.4]
#   needs: [signatures.status=untrusted]
#   assesses: [signatures]
package rules.signature.untrusted

import data.skillvisa.lib
import data.skillvisa.observed

warn contains {"file": signature.file, "msg": $"claims to be from {claim}, but {signature.reason}"} if {
	not _answered
	some signature in input.skill.signatures
	signature.status == "untrusted"
	claim := _claim(signature)
}

_answered if {
	count(lib.approved_ids) > 0
	not observed.always_denied("signature.untrusted")
}

_claim(signature) := $`the key "{substring(signature.identity, 0, 12)}"` if {
	signature.mode == "key"
} else := $`"{signature.identity}", issued by "{signature.issuer}"`
