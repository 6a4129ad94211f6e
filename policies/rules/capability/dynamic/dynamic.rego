# METADATA
# title: The code runs code that it computes
# description: >-
#   It uses eval, exec or a computed import outside its tests, so that it may do more than was observed, and is not
#   reviewed. Both profiles warn.
# custom:
#   remedy: Check where that code comes from and approve the skill with skillvisa review, or replace it with a plain call or import.
#   controls: [AST08, SI-7]
#   needs: [observed.capability=dynamic]
package rules.capability.dynamic

import data.skillvisa.lib
import data.skillvisa.observed

warn contains observed.finding(items, $"runs computed code by {observed.listed(items)}") if {
	not lib.reviewed
	items := {seen | some seen in observed.of("dynamic"); not seen.test; not [seen.file, seen.line] in _downloads}
}

# content.remote_script says more about these lines.
_downloads contains [seen.file, seen.line] if some seen in observed.of("remote_script")
