# METADATA
# title: Loading the skill runs code or grants tools
# description: >-
#   It has inline shell, hooks, a blanket tool grant, a plugin manifest or an MCP server, and is not reviewed.
#   Baseline warns; strict denies.
# custom:
#   remedy: Approve what runs or is granted with skillvisa review, or remove it. Narrow a grant, as in Bash(git status).
#   controls: [AST01, AST03, CM-7(5)]
#   needs: [observed.capability=on_load]
package rules.content.runs_on_load

import data.skillvisa.lib
import data.skillvisa.observed

deny contains _finding if lib.strict

warn contains _finding if not lib.strict

_items := observed.of("on_load")

_finding := observed.finding(_items, $"runs or grants on load: {observed.listed(_items)}") if {
	not lib.reviewed
}
