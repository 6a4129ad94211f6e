package rules.capability.undeclared_test

import data.rules.capability.undeclared as rule
import data.skillvisa.fixture

_hosts := [fixture.seen("net", "b.example", 9), fixture.seen("net", "a.example", 4), fixture.seen("net", "x.ok.dev", 1)]

_declared := fixture.declaring({"net": ["ok.dev"]})

_messages(findings) := {finding.msg | some finding in findings}

test_repeated_use_is_one_finding_with_the_line_that_declares_it if {
	advice := `"allow-net: a.example, b.example, ok.dev" would`
	message := $"connects to a.example (also b.example), which the manifest does not declare; {advice}"
	rule.deny == {{"msg": message, "file": "run.py", "line": 4}} with input as fixture.observing(_hosts, _declared)
	count(rule.warn) == 0 with input as fixture.observing(_hosts, _declared)
}

test_without_a_declaration_baseline_is_silent_and_strict_denies if {
	[count(rule.warn), count(rule.deny)] == [0, 0] with input as fixture.observing(_hosts, {})
		with data.config.profile as "baseline"
	[count(rule.warn), count(rule.deny)] == [0, 1] with input as fixture.observing(_hosts, {})
		with data.config.profile as "strict"
}

test_a_review_answers_it_unless_its_level_is_deny if {
	given := fixture.observing(_hosts, object.union(_declared, {"tier": "managed"}))
	count(rule.warn | rule.deny) == 0 with input as given with data.config.profile as "strict"
	count(rule.warn) == 1 with input as given with data.config.rules as {"capability.undeclared": {"level": "deny"}}
}

test_guesses_only_warn[name] if {
	some name, given in {
		"test": fixture.observing([fixture.tested("exec", "git")], _declared),
		"unknown": fixture.observing([fixture.seen("net", "*", 1)], _declared),
		"variable": fixture.observing([fixture.seen("env", "REGION", 1)], _declared),
	}
	[count(rule.warn), count(rule.deny)] == [1, 0] with input as given with data.config.profile as "strict"
}

test_what_needs_no_mention[$"{capability} {value}"] if {
	some [capability, value] in [
		["net", "localhost"], ["net", "127.0.0.1"], ["net", "::1"], ["write", "/tmp/*"], ["read", "$SKILL/data.json"],
		["read", "/proc/cpuinfo"], ["read", "data.json"], ["env", "HOME"], ["env", "API_KEY"], ["dynamic", "eval"],
	]
	patch := object.union(_declared, {"files": [{"path": "data.json"}]})
	count(rule.warn | rule.deny) == 0 with input as fixture.observing([fixture.seen(capability, value, 1)], patch)
}

test_lookalikes_need_mention[$"{capability} {value}"] if {
	some [capability, value] in [
		["net", "localhost.example"], ["net", "127.0.0.1.example"], ["net", "notok.dev"], ["write", "/tmpfiles"],
		["write", "$SKILL/state"], ["write", "/usr/bin/x"], ["read", "/etc/passwd"],
	]
	count(rule.deny) == 1 with input as fixture.observing([fixture.seen(capability, value, 1)], _declared)
}

test_plain_variables_need_no_mention_without_a_declaration if {
	count(rule.warn) == 0 with input as fixture.observing([fixture.seen("env", "REGION", 1)], {})
		with data.config.profile as "strict"
}

test_declarations_and_grants_cover if {
	items := [fixture.seen("exec", "Python3", 1), fixture.seen("write", "out/a.txt", 2), fixture.seen("read", "*", 3)]
	patch := fixture.declaring({"exec": ["python"], "write": ["project"]})
	count(rule.warn) == 1 with input as fixture.observing(items, patch)
	count(rule.warn | rule.deny) == 0 with input as fixture.observing(items, patch)
		with data.skillvisa.lib.granted as {"read": {"project"}, "write": set(), "exec": set()}
}

test_advice_where_no_list_would_do if {
	items := [fixture.seen("exec", "*", 1), fixture.seen("read", "~/.bashrc", 2)]
	outside := "no declaration covers a path outside the project and the skill"
	expected := {
		`starts a computed program, which the manifest does not declare; only "allow-exec: yes" would`,
		$"reads ~/.bashrc, which the manifest does not declare; {outside}",
	}
	_messages(rule.warn | rule.deny) == expected with input as fixture.observing(items, _declared)
}
