package rules.capability.dynamic_test

import data.rules.capability.dynamic as rule
import data.skillvisa.fixture

test_warns_unless_reviewed_or_in_tests if {
	items := [fixture.seen("dynamic", "eval", 2), fixture.tested("dynamic", "import")]
	expected := {{"msg": "runs computed code by eval", "file": "run.py", "line": 2}}
	rule.warn == expected with input as fixture.observing(items, {})
	count(rule.warn) == 0 with input as fixture.observing(items, {"tier": "managed"})
}

test_an_evaluated_download_is_left_to_the_rule_for_those if {
	download := fixture.seen("remote_script", "a.example", 2)
	count(rule.warn) == 0 with input as fixture.observing([download, fixture.seen("dynamic", "eval", 2)], {})
	count(rule.warn) == 1 with input as fixture.observing([download, fixture.seen("dynamic", "eval", 3)], {})
}
