# METADATA
# title: A download is piped to an interpreter
# description: >-
#   The code or the instructions run whatever a server sends, which no digest covers, and the skill is not reviewed.
#   Baseline warns; strict denies, unless only tests do.
# custom:
#   remedy: Ship the script in the skill, or download it to a file and check its hash before running it.
#   controls: [AST02, AST05, SI-7]
#   needs: [observed.capability=remote_script]
package rules.content.remote_script

import data.skillvisa.lib
import data.skillvisa.observed

deny contains _finding if observed.denied(_items)

warn contains _finding if not observed.denied(_items)

_items := observed.of("remote_script")

_finding := observed.finding(_items, $"runs a download from {observed.listed(_items)}") if {
	not lib.reviewed
}
