package rules.manifest.invalid_test

import data.rules.manifest.invalid as rule
import data.skillvisa.fixture

_having(code) := fixture.skill({"problems": [{"code": code, "file": "SKILL.md", "line": 3, "message": "why"}]})

test_baseline_warns if {
	rule.warn == {{"msg": "why", "file": "SKILL.md", "line": 3}} with input as _having("manifest_unreadable")
}

test_strict_denies_unreadable_but_not_repaired if {
	count(rule.deny) == 1 with input as _having("manifest_unreadable") with data.config.profile as "strict"
	count(rule.deny) == 0 with input as _having("manifest_repaired") with data.config.profile as "strict"
}

test_other_problems_pass if count(rule.warn) == 0 with input as _having("limit")

test_many_problems_are_one_finding_at_the_first if {
	problems := [{"code": "manifest_unreadable", "file": "SKILL.md", "line": n, "message": "why"} | some n in [9, 4]]
	expected := {{"msg": "why (2 problems in all)", "file": "SKILL.md", "line": 4}}
	rule.warn == expected with input as fixture.skill({"problems": problems})
}
