# METADATA
# title: The signature leaves files out
# description: >-
#   A file other than .gitignore and .gitattributes lies under a path that the signature ignores, such as .github.
#   Anybody can add or change it, so the signature is no review. Both profiles warn.
# custom:
#   remedy: Remove those files, or read the skill and approve it with skillvisa review.
#   controls: [AST01, AST02, CM-14, SI-7, PW.4.4]
#   needs: [signatures.uncovered]
#   assesses: [signatures]
package rules.signature.uncovered

import data.skillvisa.lib

warn contains {"file": signature.file, "msg": $"does not cover {lib.listed(lib.uncovered)}"} if {
	count(lib.uncovered) > 0
	some signature in input.skill.signatures
}
