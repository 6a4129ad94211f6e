package rules.provenance.untrusted_project_test

import data.rules.provenance.untrusted_project
import data.skillvisa.fixture

_clone := {"request": {"project": {"path": "/app", "source": "github.com/acme/app"}}}

_denials(patch, config) := found if {
	found := untrusted_project.deny with input as fixture.patched(patch) with data.config as config
}

_remedies(patch, config) := {finding.remedy | some finding in _denials(patch, config)}

_advice(project) := {$"If it is yours or your team's, run: skillvisa trust add {project}"}

test_a_clone_is_denied_and_its_source_suggested if _remedies(_clone, {}) == _advice("github.com/acme/app")

test_a_folder_is_suggested_where_there_is_no_source if _remedies({}, {}) == _advice("/app")

test_a_root_above_the_project_is_not_the_projects if {
	above := object.union(_clone, {"request": {"project": {"path": "/app/vendor/kit"}}})
	_remedies(above, {"trusted_sources": [{"source": "github.com/acme/*"}]}) == _advice("/app/skills")
}

test_a_trusted_source_passes if _denials(_clone, {"trusted_sources": [{"source": "github.com/acme/*"}]}) == set()

test_a_trusted_folder_passes if _denials(_clone, {"trusted_folders": ["/app"]}) == set()

test_a_neighbouring_folder_does_not if count(_denials(_clone, {"trusted_folders": ["/ap"]})) == 1

test_a_reviewed_skill_passes if _denials(_clone, {"approvals": {fixture.digest: ["lint"]}}) == set()

test_other_tiers_pass if _denials({"skill": {"tier": "user"}}, {}) == set()

test_a_lock_leads_to_the_organisation if {
	found := _remedies(_clone, {"locked": true, "contact": "desk"})
	found == {"Ask whoever keeps your organisation's policy to trust it: desk"}
}

test_an_audit_only_warns if {
	audit := {"request": {"action": "audit"}}
	_denials(audit, {}) == set()
	count(untrusted_project.warn) == 1 with input as fixture.patched(audit) with data.config as {}
}
