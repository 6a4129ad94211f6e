# METADATA
# title: The install would overwrite local work
# description: >-
#   The destination has local edits, has no receipt, is a link or is a git clone. No setting lifts this rule.
# custom:
#   remedy: Keep a copy of what you need, then repeat with --force.
#   controls: [CM-3]
#   actions: [install]
#   final: true
package rules.install.overwrite

deny contains $"{destination.path} {destination.conflict}" if {
	destination := input.request.destination
	destination.conflict != ""
}
