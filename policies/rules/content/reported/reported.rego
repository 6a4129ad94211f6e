# METADATA
# title: Another scanner reports a problem
# description: >-
#   A SARIF file given with --evidence has an error or a warning about one of the skill's files. Both profiles warn.
# custom:
#   remedy: Look the rule up in that scanner's documentation.
#   controls: [AST01, AST08]
#   needs: [evidence]
#   assesses: [evidence]
package rules.content.reported

warn contains {"msg": $"is reported by {tool} as {rule}: {first[2]}", "file": first[0], "line": first[1]} if {
	some tool, rules in _places
	some rule, places in rules
	first := min(places)
}

_places[found.tool][found.rule] contains [found.file, found.line, found.message] if {
	some found in input.skill.evidence
	found.level in {"error", "warning"}
}
