package rules.provenance.revoked_test

import data.rules.provenance.revoked as rule
import data.skillvisa.fixture

test_either_digest_is_revoked if {
	skill := fixture.skill({"content_digest": "sha256:22"})
	count(rule.deny) == 1 with input as skill with data.config.revoked as [fixture.digest]
	rule.deny == {"sha256:22 is revoked"} with input as skill with data.config.revoked as ["sha256:22"]
	count(rule.deny) == 0 with input as skill with data.config.revoked as ["sha256:33"]
}

test_signer_is_revoked if {
	signed := fixture.skill({"signatures": [{"signer": "root", "signers": ["root", "acme"]}]})
	rule.deny == {"its signer acme is revoked"} with input as signed with data.config.revoked as ["signer:acme"]
	count(rule.deny) == 0 with input as signed with data.config.revoked as ["signer:other"]
}

_denials(skill, match) := found if {
	revocation := {"match": match, "reason": "Steals tokens", "ticket": "SEC-12"}
	found := rule.deny with input as skill with data.config as {"revoked": [match], "revocations": [revocation]}
}

test_a_source_is_revoked_with_its_reason if {
	found := _denials(fixture.from({"published": "no", "assurance": "claimed"}), "source:github.com/ACME/*")
	found == {"its source github.com/acme/app is revoked: Steals tokens, SEC-12"}
}

test_a_marketplace_is_a_source if {
	count(_denials(fixture.from({"marketplace": "github.com/evil/shop"}), "source:github.com/evil/*")) == 1
}

test_any_record_of_a_source_counts if {
	also := [object.union(fixture.origin, {"source": "github.com/evil/kit"})]
	count(_denials(fixture.from({"also": also}), "source:github.com/evil/*")) == 1
}

test_another_source_passes if _denials(fixture.from({}), "source:github.com/acme") == set()

test_a_plugin_is_revoked_by_id_or_name if {
	every match in ["plugin:kit@shop", "plugin:Kit", "plugin:*@shop"] {
		count(_denials(fixture.skill({"plugin": {"id": "kit@shop", "name": "kit"}}), match)) == 1
	}
}

test_a_skill_in_no_plugin_passes if _denials(fixture.clean, "plugin:*") == set()

test_an_id_is_revoked if count(_denials(fixture.clean, "skill:li*")) == 1

test_another_id_passes if _denials(fixture.clean, "skill:li") == set()

test_a_blanked_element_may_be_the_revoked_one if {
	blanked := fixture.from({"source": "github.com/evil/***", "assurance": "claimed"})
	count(_denials(blanked, "source:github.com/evil/kit")) == 1
	_denials(blanked, "source:github.com/other/kit") == set()
}

_revoked(subject, match) := found if {
	found := rule.deny with input as subject with data.config as {"revoked": [match]}
}

test_a_plugin_is_revoked_with_what_it_holds if {
	_revoked(fixture.plugin({}), "skill:lint") == {"it holds lint, and the id lint is revoked"}
	_revoked(fixture.plugin({}), "skill:other") == set()
}

test_a_skill_is_revoked_with_its_plugin if {
	count(_revoked(fixture.in_plugin({}), fixture.plugin_digest)) == 1
	denied := fixture.in_plugin({"denials": [{"rule": "provenance.revoked", "message": "why"}]})
	_revoked(denied, "skill:other") == {"its plugin kit@shop is denied: why"}
	count(_revoked(denied, "skill:lint")) == 1
}

test_settings_are_revoked_with_what_they_name if {
	enables := fixture.setting({"kind": "plugin", "name": "kit@shop", "source": "github.com/evil/shop"})
	_revoked(enables, "plugin:kit") == {"the plugin kit@shop is revoked"}
	_revoked(enables, "source:github.com/evil/*") == {"the source github.com/evil/shop is revoked"}
	_revoked(enables, "plugin:other") == set()
}
