# METADATA
# title: The code reaches into a credential store
# description: >-
#   It uses a path such as ~/.ssh or ~/.aws, and is not reviewed. Baseline warns; strict denies, unless only tests do.
# custom:
#   remedy: Check what the skill does with the credentials, and approve it with skillvisa review if that is what it is for.
#   controls: [AST01, AST03, AC-6]
#   needs: [observed.capability=credential]
package rules.capability.credential

import data.skillvisa.lib
import data.skillvisa.observed

deny contains _finding if observed.denied(_items)

warn contains _finding if not observed.denied(_items)

_items := observed.of("credential")

_finding := observed.finding(_items, $"reaches into {observed.listed(_items)}") if {
	not lib.reviewed
}
