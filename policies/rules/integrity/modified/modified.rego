# METADATA
# title: The skill has changed since it was installed
# description: >-
#   Its files are not those that its receipt in .skillbelt.json records, and nobody has reviewed the new ones;
#   or the receipt cannot be read.
# custom:
#   remedy: See the change with skillvisa diff. Then approve it with skillvisa review, or undo it with skillvisa install --force.
#   controls: [AST02, AST07, CM-3, SI-7, PW.4.4]
#   needs: [pins.status=mismatch, pins.corrupt]
#   assesses: [pins.receipt]
package rules.integrity.modified

import data.skillvisa.lib

deny contains $"differs from its receipt in {pin.file}: {pin.detail}" if {
	not lib.reviewed
	some pin in input.skill.pins
	pin.source == "receipt"
	pin.status == "mismatch"
}

deny contains {"msg": $"cannot be checked: {pin.detail}", "remedy": _repair} if {
	some pin in input.skill.pins
	pin.source == "receipt"
	pin.corrupt
}

_repair := "Restore the receipt, or delete it and install the folder's skills again."
