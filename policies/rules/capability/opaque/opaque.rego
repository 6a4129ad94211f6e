# METADATA
# title: Some code was not analysed
# description: >-
#   The skill is not reviewed, and holds a binary, an archive, bytecode, another language, a script that does not
#   parse, or media that it runs. Baseline warns; strict denies, unless only tests are concerned. Both deny a script
#   that passes a limit of the scanner, so that padding cannot hide code.
# custom:
#   remedy: Read these files and approve the skill with skillvisa review, or replace them with Python, JavaScript or shell.
#   controls: [AST08, SI-7]
#   needs: [observed.capability=opaque]
package rules.capability.opaque

import data.skillvisa.lib
import data.skillvisa.observed

deny contains _finding(_past_limit)

deny contains _finding(_others) if observed.denied(_others)

warn contains _finding(_others) if not observed.denied(_others)

_past_limit contains seen if {
	some seen in observed.of("opaque")
	seen.value in {"oversized", "overflow"}
}

_others := observed.of("opaque") - _past_limit

_finding(items) := observed.finding(items, $"was not wholly analysed: {observed.listed(items)}{more}") if {
	not lib.reviewed
	files := count({seen.file | some seen in items})
	more := {true: "", false: $"; {files} files in all"}[files == 1]
}
