package rules.install.overwrite_test

import data.rules.install.overwrite
import data.skillvisa.fixture

_denials(conflict) := found if {
	request := {"destination": {"path": "/opt/lint", "conflict": conflict, "replaces": []}}
	found := overwrite.deny with input as fixture.patched({"request": request})
}

test_local_work_is_kept if _denials("has local edits") == {"/opt/lint has local edits"}

test_a_free_destination_passes if _denials("") == set()
