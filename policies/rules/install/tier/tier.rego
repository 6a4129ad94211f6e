# METADATA
# title: The skill would become bundled or managed by its name alone
# description: >-
#   Its folder would take the place of a harness's own root, as .system would in Codex. Nothing lifts this rule.
# custom:
#   remedy: Rename its folder.
#   controls: [AST02, CM-11]
#   actions: [install]
#   final: true
package rules.install.tier

deny contains $"{destination.path} would take the place of the {root.tier} skills of {root.harness}" if {
	destination := input.request.destination
	some root in destination.replaces
}
