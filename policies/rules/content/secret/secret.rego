# METADATA
# title: A credential is written into the skill or its record
# description: >-
#   A password, token or key stands in the manifest, a link, or a lock or receipt. Facts and reports have *** in its
#   place, but whoever gets the file gets the secret. Both profiles warn.
# custom:
#   remedy: Revoke the credential, take it out of the file, and pass the new one in an environment variable.
#   controls: [AC-6]
#   needs: [secrets]
package rules.content.secret

warn contains {"msg": message, "file": secret.file, "line": secret.line} if {
	some secret in input.skill.secrets
	message := $"has a secret in plain text ({secret.kind})"
}
