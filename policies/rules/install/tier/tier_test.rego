package rules.install.tier_test

import data.rules.install.tier
import data.skillvisa.fixture

_denials(roots) := found if {
	request := {"destination": {"path": "/c/.system", "conflict": "", "replaces": roots}}
	found := tier.deny with input as fixture.patched({"request": request})
}

test_a_provided_root_is_kept if {
	found := _denials([{"harness": "codex", "tier": "bundled"}])
	found == {"/c/.system would take the place of the bundled skills of codex"}
}

test_another_folder_passes if _denials([]) == set()
