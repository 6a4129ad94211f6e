package rules.run.unconfined_test

import data.rules.run.unconfined
import data.skillvisa.fixture

_denials(level, accepted) := found if {
	request := {"allow_unenforced": accepted, "sandbox": {"level": level, "fallbacks": ["no Landlock"]}}
	found := unconfined.deny with input as fixture.patched({"request": request})
}

test_no_sandbox_is_denied if _denials("none", false) == {"the limits would not be enforced (no Landlock)"}

test_the_caller_may_accept_it if _denials("none", true) == set()

test_any_sandbox_passes if _denials("basic", false) == set()
