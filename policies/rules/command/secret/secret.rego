# METADATA
# title: A credential is written into the command
# description: >-
#   A password, token or key stands in the command or in a script behind it. It is shown as ***, so only repo verify
#   runs the command as it is written. Both profiles warn.
# custom:
#   remedy: Revoke the credential, take it out of the file, and pass the new one in an environment variable.
#   controls: [AC-6]
package rules.command.secret

warn contains {"msg": message, "file": secret.file, "line": secret.line} if {
	some secret in input.command.secrets
	message := $"has a secret in plain text ({secret.kind}), shown as ***"
}
