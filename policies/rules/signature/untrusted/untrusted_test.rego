package rules.signature.untrusted_test

import data.rules.signature.untrusted as rule
import data.skillvisa.fixture

test_the_claim_is_shown_as_a_claim if {
	every claim, patch in {
		`"CN=Acme", issued by "CN=Root"`: {},
		`the key "0123456789ab"`: {"mode": "key", "identity": "0123456789abcdef"},
	} {
		found := rule.warn with input as fixture.signed(object.union(patch, {"status": "untrusted", "reason": "no"}))
		found == {{"file": "skill.oms.sig", "msg": $"claims to be from {claim}, but no"}}
	}
}

test_trusted_signature_passes if count(rule.warn) == 0 with input as fixture.signed({})

test_an_approval_answers_it_unless_its_level_is_deny if {
	signature := {"file": "skill.oms.sig", "status": "untrusted", "mode": "key", "identity": "abc", "reason": "why"}
	given := fixture.skill({"signatures": [signature], "pins": [{"source": "approval", "status": "match", "id": "lint"}]})
	count(rule.warn) == 0 with input as given
	count(rule.warn) == 1 with input as given with data.config.rules as {"signature.untrusted": {"level": "deny"}}
}
