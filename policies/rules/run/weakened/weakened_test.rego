package rules.run.weakened_test

import data.rules.run.weakened
import data.skillvisa.fixture

_denials(sandbox, locked) := found if {
	found := weakened.deny with input as fixture.patched({"request": {"sandbox": sandbox}})
		with data.config as {"locked": locked}
}

test_a_chosen_weaker_level_is_denied if count(_denials({"requested": "basic"}, true)) == 1

test_the_full_level_may_be_chosen if _denials({"requested": "full"}, true) == set()

test_a_fallback_is_no_choice if _denials({"level": "basic"}, true) == set()

test_unlocked_policy_leaves_the_choice if _denials({"requested": "none"}, false) == set()
