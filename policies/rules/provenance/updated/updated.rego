# METADATA
# title: The skill is an update that nobody has read yet
# description: >-
#   Its source has "updates: same-access", and it has gained no access and no hook, server or other component that acts since its
#   last approved version. It goes on working, but changed prose can do harm with no new access.
# custom:
#   remedy: Read what has changed with skillvisa review.
#   controls: [AST02, AST07, CM-3, SR-4]
#   needs: [pins.status=mismatch, plugin.covered_by]
package rules.provenance.updated

import data.skillvisa.lib

warn contains $"{lib.since(pin)}, with no new access" if {
	lib.tolerated_since != set()
	not lib.vouched_for
	some pin in lib.tolerated_since
}
