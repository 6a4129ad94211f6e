package rules.capability.undeclared_env_test

import data.rules.capability.undeclared_env as rule
import data.skillvisa.fixture

_reads := [fixture.seen("env", "API_KEY", 7), fixture.seen("env", "REGION", 2), fixture.tested("env", "API_KEY")]

test_the_finding_says_how_to_declare_the_secret if {
	message := `reads API_KEY, which the manifest does not declare; "allow-env: API_KEY, DEBUG" would`
	given := fixture.observing(_reads, fixture.declaring({"env": ["DEBUG"]}))
	rule.warn == {{"msg": message, "file": "run.py", "line": 7}} with input as given

	some finding in rule.warn with input as fixture.observing(_reads, {"manifest": {"format": "skillware"}})
	endswith(finding.msg, `listing API_KEY under "env_vars:" would`)
}

test_strict_denies_only_what_is_certain_and_unreviewed[name] if {
	some name, [given, counts] in {
		"certain": [fixture.observing(_reads, {}), [0, 1]],
		"reviewed": [fixture.observing(_reads, {"tier": "bundled"}), [0, 0]],
		"test": [fixture.observing([fixture.tested("env", "API_KEY")], {}), [1, 0]],
		"whole": [fixture.observing([fixture.seen("env", "*", 1)], {}), [1, 0]],
		"declared": [fixture.observing(_reads, fixture.declaring({"env": ["API_KEY"]})), [0, 0]],
	}
	[count(rule.warn), count(rule.deny)] == counts with input as given with data.config.profile as "strict"
}

test_a_review_does_not_lift_the_level_deny if {
	count(rule.warn) == 1 with input as fixture.observing(_reads, {"tier": "bundled"})
		with data.config.rules as {"capability.undeclared_env": {"level": "deny"}}
}
