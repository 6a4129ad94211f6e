# METADATA
# title: The skill differs from its lock
# description: >-
#   Its files are not those that skills.lock.json, apm.lock.yaml or Skillware's wheel RECORD pins, or that
#   record cannot be read. An approval does not lift this rule.
# custom:
#   remedy: Get the skill and its lock again from their publisher. If you publish it, run skillvisa lock on the pack.
#   controls: [AST02, AST07, CM-2, SI-7, SR-4(3), PW.4.4]
#   needs: [pins.status=mismatch, pins.corrupt]
#   assesses: [pins.lock, pins.wheel, pins.apm]
package rules.integrity.lock_mismatch

deny contains $"differs from {pin.file}: {pin.detail}" if {
	some pin in _locks
	pin.status == "mismatch"
	pin.caveat == ""
}

deny contains $"cannot be checked: {pin.detail}" if {
	some pin in _locks
	pin.corrupt
}

_locks contains pin if {
	some pin in input.skill.pins
	pin.source in {"lock", "wheel", "apm"}
}
