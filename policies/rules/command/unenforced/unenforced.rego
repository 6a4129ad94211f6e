# METADATA
# title: The command was to be confined, and no sandbox could be set up
# description: >-
#   The caller passed --confine, and the limits would not be enforced. Nothing lifts this rule.
# custom:
#   remedy: Run it where skillvisa doctor reports a sandbox, or leave --confine out.
#   controls: [AST06, SC-39]
#   actions: [run]
#   final: true
package rules.command.unenforced

deny contains $"the limits would not be enforced ({_why})" if {
	input.command.launch.confined
	input.request.sandbox.level == "none"
}

_why := concat("; ", object.get(input.request.sandbox, "fallbacks", ["there is no sandbox"]))
