# METADATA
# title: The skill is not what its publisher locked
# description: >-
#   It differs from the skills.lock.json of its pack. This holds in observe mode, and with integrity.lock_mismatch off;
#   only a waiver of that rule lifts it.
# custom:
#   remedy: Get the skill and its lock again from their publisher.
#   controls: [AST02, SI-7, PW.4.4]
#   actions: [install]
#   final: true
package rules.install.lock_mismatch

import data.skillvisa.lib

deny contains $"cannot be installed while it differs from {pin.file}" if {
	lib.waivers("integrity.lock_mismatch") == []

	some pin in input.skill.pins
	pin.source == "lock"
	pin.status == "mismatch"
}
