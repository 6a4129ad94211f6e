package rules.provenance.unreviewed_test

import data.rules.provenance.unreviewed as rule
import data.skillvisa.fixture

_external := fixture.skill({"tier": "external", "path": "/opt/it's here", "root": {"source": "vendor", "in_project": false}})

test_external_is_denied_with_a_command_that_is_safe_to_paste if {
	some finding in rule.deny with input as _external
	finding.msg == "nobody has reviewed this external skill from vendor"
	contains(finding.remedy, `skillvisa review '/opt/it'\''s here'`)
}

test_first_party_folder_is_pointed_to_roots if {
	some finding in rule.deny with input as fixture.skill({"tier": "external", "root": {"source": ""}})
	endswith(finding.msg, "in no known root")
	contains(finding.remedy, "if your team wrote it")
}

test_install_is_pointed_to_its_own_flag if {
	some finding in rule.deny with input as object.union(_external, {"request": {"action": "install"}})
	contains(finding.remedy, "--approve")
}

test_user_only_warns_under_baseline if {
	user := fixture.skill({"tier": "user"})
	count(rule.warn) == 1 with input as user
	count(rule.deny) == 0 with input as user
}

test_project_passes_baseline_but_not_strict if {
	count(rule.deny | rule.warn) == 0 with input as fixture.clean
	count(rule.deny) == 1 with input as fixture.clean with data.config.profile as "strict"
}

test_approval_clears_it if {
	count(rule.deny) == 0 with input as _external with data.config.approvals as {fixture.digest: ["lint"]}
}

test_stale_approval_says_that_it_changed if {
	stale := {"skill": {"pins": [{"source": "approval", "status": "mismatch", "by": "appsec"}]}}
	some finding in rule.deny with input as object.union(_external, stale)
	finding.msg == "changed since appsec approved it"
}

_finding(origin, config) := found if {
	skill := object.union(fixture.from(origin), {"skill": {"tier": "external", "root": {"in_project": false}}})
	some found in rule.deny with input as skill with data.config as config
}

test_the_remedy_names_the_source if contains(_finding({}, {}).remedy, "skillvisa trust add github.com/acme/app)")

test_a_catalogue_needs_its_marketplace_too if {
	origin := {"via": "catalogue", "published": "unknown", "marketplace": "github.com/b/shop"}
	found := _finding(origin, {"trusted_sources": [{"source": "github.com/acme/*"}]})
	contains(found.remedy, "skillvisa trust add github.com/b/shop)")
}

test_no_trust_is_suggested_that_would_not_help if {
	not contains(_finding({"assurance": "claimed"}, {}).remedy, "trust add")
	not contains(_finding({"published": "no"}, {}).remedy, "trust add")
	startswith(_finding({}, {"locked": true}).remedy, "Run: skillvisa request ")
}

test_it_says_why_a_trusted_source_is_not_enough if {
	found := _finding({"published": "no", "reason": "it differs"}, {"trusted_sources": [{"source": "github.com/acme/*"}]})
	endswith(found.msg, "its source github.com/acme/app is trusted, but it differs")
}

test_a_plugin_is_what_there_is_to_review if {
	some own in rule.deny with input as fixture.plugin({}) with data.config as {}
	own.msg == "nobody has reviewed this external plugin"

	some held in rule.deny with input as fixture.in_plugin({}) with data.config as {"profile": "strict"}
	contains(held.remedy, "skillvisa review /kit")
}

test_a_skill_says_that_its_plugin_changed if {
	kit := object.union(fixture.kit, {"pins": [{"source": "approval", "status": "mismatch", "by": "appsec"}]})
	some finding in rule.deny with input as fixture.in_plugin({"covered_by": [kit]}) with data.config as {"profile": "strict"}
	finding.msg == "its plugin has changed since appsec approved it"
}

test_no_request_is_offered_that_would_be_refused if {
	linked := object.union(_external, {"skill": {"symlinks": [{"leads": "outside"}]}})
	some finding in rule.deny with input as linked with data.config as {"locked": true}
	finding.remedy == "Ask whoever keeps your organisation's policy to review it."
}
