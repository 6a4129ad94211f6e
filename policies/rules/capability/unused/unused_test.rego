package rules.capability.unused_test

import data.rules.capability.unused as rule
import data.skillvisa.fixture

_declared := fixture.declaring({"net": ["a.example", "b.example"], "read": ["skill"]})

_used := fixture.seen("net", "www.a.example", 1)

test_an_unused_host_warns if {
	message := `declares "allow-net: b.example", of which the code shows no use`
	rule.warn == {{"msg": message, "file": "SKILL.md"}} with input as fixture.observing([_used], _declared)
}

test_silent_where_the_use_may_be_out_of_view[capability] if {
	some capability, value in {"net": "*", "opaque": "binary", "dynamic": "eval"}
	count(rule.warn) == 0 with input as fixture.observing([_used, fixture.seen(capability, value, 2)], _declared)
}

test_one_finding_names_all_and_a_review_answers_it if {
	declared := fixture.declaring({"net": ["a.example"], "exec": ["tar"]})
	message := `declares "allow-exec: tar" and "allow-net: a.example", of which the code shows no use`
	rule.warn == {{"msg": message, "file": "SKILL.md"}} with input as fixture.skill(declared)
	count(rule.warn) == 0 with input as fixture.skill(object.union(declared, {"tier": "managed"}))
}
