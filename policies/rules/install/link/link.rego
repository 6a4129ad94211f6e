# METADATA
# title: A receipt could not pin the skill
# description: >-
#   It holds a special file, or a link that is dead or leaves the pack, which an install does not copy.
#   Nothing lifts this rule.
# custom:
#   remedy: Replace each link in the source with a copy of its target, and remove special files.
#   controls: [AST02, SI-7]
#   actions: [install]
#   final: true
package rules.install.link

import data.skillvisa.lib

deny contains $"cannot be installed with special files, or links that are dead or leave the pack: {lib.listed(paths)}" if {
	paths := [link.path |
		some link in input.skill.symlinks
		not object.get(link, "leads", "") in {"inside", "pinned"}
	]
	paths != []
}
