package rules.limits.source_test

import data.rules.limits.source
import data.skillvisa.fixture

_denials(skill) := found if {
	found := source.deny with input as skill
		with data.config as {"limits": [{"layer": "user", "allowed_sources": ["github.com/acme/*"]}, {"layer": "project"}]}
}

test_an_allowed_source_passes if _denials(fixture.from({})) == set()

test_another_source_is_denied if {
	found := _denials(fixture.from({"source": "github.com/evil/kit"}))
	found == {"it is from github.com/evil/kit, and allowed_sources in the user layer does not admit that"}
}

test_no_record_is_denied if count(_denials(fixture.clean)) == 1

test_a_claim_is_denied if {
	some message in _denials(fixture.from({"assurance": "claimed", "reason": "it says so"}))
	contains(message, "(it says so)")
}

test_work_in_a_clone_passes if _denials(fixture.from({"published": "no", "published_on": []})) == set()

test_a_folder_dropped_into_a_clone_is_denied if {
	count(_denials(fixture.from({"published": "no", "published_on": [], "commit": ""}))) == 1
}

test_an_installed_tag_passes if {
	_denials(fixture.from({"via": "receipt", "published": "no", "published_on": ["v2"]})) == set()
}

test_an_installed_pull_request_is_denied if {
	count(_denials(fixture.from({"via": "receipt", "published": "no", "published_on": []}))) == 1
}

test_a_bundled_skill_is_exempt if _denials(fixture.skill({"tier": "bundled"})) == set()
