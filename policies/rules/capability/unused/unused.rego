# METADATA
# title: The skill declares access that its code does not use
# description: >-
#   Nothing in the code uses a part of the declaration. Both profiles warn. The rule is silent where the use could be
#   out of view: in a value that the source does not show, in dynamic code, or in a file that was not analysed.
#   A reviewed skill passes, unless the rule's level is deny.
# custom:
#   remedy: Remove it from the declaration, unless a library or another program uses it on the skill's behalf.
#   controls: [AST03, AC-6]
#   needs: [declared.present]
package rules.capability.unused

import data.skillvisa.lib
import data.skillvisa.observed

warn contains {"msg": message, "file": input.skill.manifest.file} if {
	count(_lines) > 0
	message := $"declares {concat(" and ", _lines)}, of which the code shows no use"
}

_lines contains $`"allow-{capability}: {lib.listed(unused)}"` if {
	input.skill.declared.present
	not observed.answered("capability.unused")
	count(observed.of("opaque") | observed.of("dynamic")) == 0

	some capability in ["read", "write", "net", "exec", "env"]
	items := observed.of(capability)
	not "*" in observed.values(items)

	unused := {replace(word, "*", "yes") |
		some word in input.skill.declared[capability]
		[capability, word] != ["read", "skill"]
		count({seen | some seen in items; observed.covers([word], seen)}) == 0
	}
	count(unused) > 0
}
