# METADATA
# title: Skills get no cloud credentials
# description: The skill declares a variable that holds a cloud provider's credentials.
# custom:
#   remedy: Have the skill call an internal service instead, or ask for a waiver.
#   controls: [AC-6]
package rules.acme.no_cloud_keys

deny contains $"asks for {name}" if {
	some name in input.skill.declared.env
	strings.any_prefix_match(name, ["AWS_", "AZURE_", "GOOGLE_APPLICATION_"])
}
