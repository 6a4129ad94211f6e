# METADATA
# title: The install would overwrite local work or another skill
# description: >-
#   The destination has local edits, has no receipt, is a link or a git clone, or was installed from another source.
#   No setting lifts this rule.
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
