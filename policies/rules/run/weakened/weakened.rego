# METADATA
# title: The caller chose a weaker sandbox
# description: >-
#   The run has --sandbox basic or none, and policy is locked. Nothing lifts this rule.
# custom:
#   remedy: Leave --sandbox out, and the strongest level that works is used.
#   controls: [AST06, SC-39, PO.5.2]
#   actions: [run]
#   settings: [locked]
#   final: true
package rules.run.weakened

deny contains $"--sandbox {level} would weaken the sandbox, and the organisation's policy is locked" if {
	data.config.locked
	level := input.request.sandbox.requested
	level != "full"
}
