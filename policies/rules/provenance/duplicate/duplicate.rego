# METADATA
# title: Two skills in one root have the same id
# description: >-
#   Their content differs, and nothing says which of them a harness loads. Both profiles warn, unless this copy is
#   approved under its id.
# custom:
#   remedy: Remove or rename one of them. If either may load, approve both with skillvisa review.
#   controls: [AST02, AST04, SR-4]
#   needs: [shadowing.duplicates]
package rules.provenance.duplicate

import data.skillvisa.lib

warn contains $"different skills have the id {id}: {lib.listed(paths | {input.skill.path})}" if {
	some id, paths in _others

	# Harnesses name a skill in different ways, and an approval by path records only one.
	count({id, input.skill.id} & lib.approved_ids) == 0
}

_others[other.id] contains other.path if some other in input.skill.shadowing.duplicates
