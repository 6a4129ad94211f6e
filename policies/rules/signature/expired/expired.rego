# METADATA
# title: The signer's certificate has expired
# description: >-
#   A configured signer signed these files, but a certificate in the chain is not valid now, so that is no longer
#   review. Both profiles warn.
# custom:
#   remedy: Get a freshly signed copy from the publisher, or read the skill and approve it with skillvisa review.
#   controls: [AST02, CM-14, SI-7(15), PW.4.4]
#   settings: [signers]
#   needs: [signatures.status=expired]
#   assesses: [signatures]
package rules.signature.expired

warn contains {"file": signature.file, "msg": $"is from {signature.signer}, but {signature.reason}"} if {
	some signature in input.skill.signatures
	signature.status == "expired"
}
