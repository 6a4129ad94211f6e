package rules.command.secret_test

import data.rules.command.secret as rule

test_each_secret_warns_at_its_place if {
	given := {"command": {"secrets": [{"file": "Makefile", "line": 4, "kind": "token"}]}}
	message := "has a secret in plain text (token), shown as ***"
	rule.warn == {{"msg": message, "file": "Makefile", "line": 4}} with input as given
	count(rule.warn) == 0 with input as {"command": {"secrets": []}}
}
