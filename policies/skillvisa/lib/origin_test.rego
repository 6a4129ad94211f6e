package skillvisa.lib_test

import data.skillvisa.fixture
import data.skillvisa.lib

_entry := {"source": "github.com/acme/*"}

_vouched(patch, entries) if {
	lib.reviewed with input as fixture.from(patch) with data.config as {"trusted_sources": entries}
}

test_source_patterns_are_anchored if {
	lib.matches_source("github.com/acme/*", "github.com/acme/kit")
	lib.matches_source("git.example/**", "git.example/a/b/c")
	not lib.matches_source("**", "")

	every source in [
		"github.com/acme/kit/more", "github.com/acme-evil/kit", "github.com.evil.example/acme/kit",
		"evil.example/github.com/acme/kit", "github.com:8443/acme/kit", "githubxcom/acme/kit", "github.com/ACME/kit",
	] {
		not lib.matches_source("github.com/acme/*", source)
	}
}

test_a_trusted_source_reviews_what_it_published if _vouched({}, [_entry])

test_nothing_else_is_its_word if {
	every patch in [
		{"source": "github.com/evil/kit"}, {"assurance": "claimed"}, {"published": "no"}, {"published": "unknown"},
		{"published_on": ["v2"]}, {"assurance": "verified"}, {"via": "plugin", "published": "no"},
	] {
		not _vouched(patch, [_entry])
	}
}

test_an_entry_with_a_ref_takes_only_that if {
	entry := object.union(_entry, {"ref": "release/*"})
	_vouched({"published_on": ["release/1"]}, [entry])
	not _vouched({}, [entry])
}

test_an_entry_can_demand_a_signature if {
	entry := object.union(_entry, {"assurance": "verified"})
	not _vouched({}, [entry])
	lib.published_by(entry) with input as fixture.from({"assurance": "verified"}) with lib.trusted_signers as {"ci"}
}

test_a_second_record_counts if _vouched({"source": "github.com/me/app", "also": [fixture.origin]}, [_entry])

test_a_harness_record_stands_unless_another_shows_a_difference if {
	record := {"via": "plugin", "published": "unknown"}
	_vouched(record, [_entry])
	not _vouched(object.union(record, {"also": [object.union(fixture.origin, {"published": "no"})]}), [_entry])
}

test_a_catalogue_counts_only_with_its_marketplace if {
	record := {"via": "catalogue", "published": "unknown", "marketplace": "github.com/other/shop"}
	not _vouched(record, [_entry])
	not _vouched(record, [{"source": "github.com/other/shop"}])
	_vouched(record, [_entry, {"source": "github.com/other/shop"}])
}

test_a_binding_to_a_source_needs_published_bytes if {
	binding := {"skill": "*", "digest": "", "tier": "", "signer": "", "root": "", "source": "github.com/acme/*"}
	lib.binds(binding) with input as fixture.from({})
	not lib.binds(binding) with input as fixture.from({"published": "no"})
}

test_a_remedy_ends_without_a_contact if lib.contact == "." with data.config as {"contact": ""}
