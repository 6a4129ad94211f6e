package rules.run.confine_test

import data.rules.run.confine
import data.skillvisa.fixture

_counts(obstacle, level, run) := [count(denials), count(warnings)] if {
	asked := fixture.patched({
		"skill": {"declared": {"present": true}},
		"request": {"script": {"file": "a.py", "obstacle": obstacle}, "sandbox": {"level": level}},
	})
	denials := confine.deny with input as asked with data.config as {"run": run}
	warnings := confine.warn with input as asked with data.config as {"run": run}
}

test_a_command_that_can_be_rewritten_passes if _counts("", "full", {"confine": "all"}) == [0, 0]

test_one_that_cannot_is_denied if _counts("it is sourced", "basic", {}) == [1, 0]

test_any_form_passes_when_confinement_is_off if _counts("it is sourced", "full", {"confine": "off"}) == [0, 0]

test_declared_warns_without_a_sandbox if _counts("it is sourced", "none", {}) == [0, 1]

test_all_denies_without_a_sandbox if _counts("", "none", {"confine": "all"}) == [1, 0]

test_unless_unenforced_runs_are_allowed if _counts("", "none", {"confine": "all", "unenforced": "allow"}) == [0, 1]
