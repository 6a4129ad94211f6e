# METADATA
# title: The manifest is unreadable or was repaired
# description: >-
#   Harnesses differ in what they make of a broken manifest. Baseline warns. Strict denies one of which
#   a part could not be read, and warns of one that was only repaired or lacks a name.
# custom:
#   remedy: Correct the manifest at the named line.
#   controls: [AST04, AST10]
#   needs: [problems]
package rules.manifest.invalid

import data.skillvisa.lib

deny contains _finding({problem | some problem in _problems; _denied(problem)})

warn contains _finding({problem | some problem in _problems; not _denied(problem)})

_problems contains problem if {
	some problem in input.skill.problems
	lib.in_manifest(problem)
}

_denied(problem) if {
	lib.strict
	not problem.code in {"manifest_repaired", "manifest_missing"}
}

# One fault, such as a missing fence, can spoil many lines.
_finding(problems) := {"msg": $"{first.message}{more}", "file": first.file, "line": first.line} if {
	first := min({[problem.file, problem.line, problem] | some problem in problems})[2]
	more := {true: "", false: $" ({count(problems)} problems in all)"}[count(problems) == 1]
}
