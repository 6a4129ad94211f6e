# METADATA
# title: The skill differs from another installer's record, which proves little
# description: >-
#   The record's hash can differ for an untouched install too, and the message says why; or a lock of the
#   skills CLI cannot be read. It only warns, and not about a skill that is reviewed.
# custom:
#   remedy: Compare the skill with its source and approve it with skillvisa review, or install it again with skillvisa install.
#   controls: [AST02, AST07, SI-7]
#   needs: [pins.caveat, pins.corrupt]
#   assesses: [pins.skills-cli, pins.skills-cli-global, pins.gh-skill]
package rules.integrity.weak_mismatch

import data.skillvisa.lib

warn contains $"differs from {pin.file}: {pin.detail}. It may be untouched: {pin.caveat}" if {
	not lib.reviewed
	some pin in input.skill.pins
	pin.caveat != ""
}

warn contains $"cannot be checked: {pin.detail}" if {
	some pin in input.skill.pins
	pin.corrupt
	pin.source in {"skills-cli", "skills-cli-global"}
}
