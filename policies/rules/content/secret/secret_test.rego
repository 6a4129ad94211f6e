package rules.content.secret_test

import data.rules.content.secret as rule
import data.skillvisa.fixture

test_each_secret_warns_at_its_place if {
	given := fixture.skill({"secrets": [{"file": "SKILL.md", "line": 4, "kind": "token"}]})
	rule.warn == {{"msg": "has a secret in plain text (token)", "file": "SKILL.md", "line": 4}} with input as given
	count(rule.warn) == 0 with input as fixture.clean
}
