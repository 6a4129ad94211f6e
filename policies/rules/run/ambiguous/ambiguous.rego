# METADATA
# title: Different skills answer to the name
# description: >-
#   The name given to run leads to several skills whose content differs, and only one can start. Nothing lifts this rule.
# custom:
#   remedy: Name the skill by its path.
#   controls: [AST02, SR-4]
#   actions: [run]
#   final: true
package rules.run.ambiguous

import data.skillvisa.lib

deny contains $"different skills answer to this name: {input.skill.path} and {lib.listed(input.request.rivals)}" if {
	count(input.request.rivals) > 0
}
