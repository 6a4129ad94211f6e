package rules.command.unenforced_test

import data.rules.command.unenforced
import data.skillvisa.fixture

_denials(confined, level) := found if {
	asked := {"command": {"launch": {"confined": confined}}, "request": {"sandbox": {"level": level}}}
	found := unenforced.deny with input as fixture.patched(asked)
}

test_no_sandbox_is_denied if _denials(true, "none") == {"the limits would not be enforced (there is no sandbox)"}

test_a_sandbox_passes if _denials(true, "basic") == set()

test_an_unconfined_run_is_another_matter if _denials(false, "none") == set()
