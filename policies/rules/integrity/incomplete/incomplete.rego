# METADATA
# title: The skill could not be read whole
# description: >-
#   A part of it is unreadable, badly named or past a limit, so no digest pins it. The same goes for a folder or
#   a harness's settings file that could not be searched for skills. Nothing lifts this rule.
# custom:
#   remedy: Make the named part readable, or remove it.
#   controls: [AST02, AST08, SI-7]
#   final: true
#   needs: [problems]
package rules.integrity.incomplete

import data.skillvisa.lib

deny contains {"msg": problem.message, "file": problem.file, "line": problem.line} if {
	some problem in input.skill.problems

	# Any problem that has no rule of its own lands here, so that a new kind fails closed.
	not lib.in_manifest(problem)
	problem.code != "unsearched"
}

deny contains {"msg": problem.message, "remedy": "Until that is mended, name each skill by its path, as in ./lint."} if {
	some problem in input.skill.problems
	problem.code == "unsearched"
}
