# METADATA
# title: The signature cannot be checked
# description: >-
#   It uses shards, a hash other than SHA-256, a key other than ECDSA, or another version of the format, so it is
#   no review, and the files are not compared with it. Both profiles warn.
# custom:
#   remedy: Ask the publisher for an OMS signature over whole files with SHA-256, or read the skill and approve it with skillvisa review.
#   controls: [AST02, CM-14, SI-7(15), PW.4.4]
#   needs: [signatures.status=unsupported]
#   assesses: [signatures]
package rules.signature.unsupported

warn contains {"file": signature.file, "msg": $"cannot be checked: {signature.reason}"} if {
	some signature in input.skill.signatures
	signature.status == "unsupported"
}
