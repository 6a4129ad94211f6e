package rules.provenance.plugin_test

import data.rules.provenance.plugin
import data.skillvisa.fixture

_approved := {"approvals": {fixture.digest: ["lint"]}}

_messages(rule, patch, config) := {finding.msg | some finding in found} if {
	denied := object.union({"denials": [{"rule": rule, "message": "why", "remedy": "how"}]}, patch)
	found := plugin.deny with input as fixture.in_plugin(denied) with data.config as config
}

test_a_skill_is_denied_with_its_plugin if {
	_messages("limits.host", {}, _approved) == {"its plugin kit@shop is denied by limits.host: why"}
	_messages("limits.host", {"denials": []}, _approved) == set()
}

test_a_finding_is_not_given_twice if {
	_messages("provenance.revoked", {}, {}) == set()
	_messages("provenance.unreviewed", {}, {"profile": "strict"}) == set()
}

test_an_approved_skill_loads_from_an_unreviewed_plugin_only_under_baseline if {
	_messages("provenance.unreviewed", {}, _approved) == set()
	count(_messages("provenance.unreviewed", {}, object.union(_approved, {"profile": "strict"}))) == 1
}

test_an_approved_skill_is_denied_once_its_approved_plugin_changes if {
	changed := object.union(fixture.kit, {"pins": [{"source": "approval", "status": "mismatch"}]})
	count(_messages("provenance.unreviewed", {"covered_by": [changed]}, _approved)) == 1
}
