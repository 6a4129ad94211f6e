package rules.provenance.settings_test

import data.rules.provenance.settings
import data.skillvisa.fixture

_shop := {"source": "github.com/acme/shop"}

_denials(entry, config) := {finding.msg | some finding in found} if {
	found := settings.deny with input as fixture.setting(entry) with data.config as object.union({"profile": "strict"}, config)
}

test_strict_denies_each_kind if {
	_denials(_shop, {}) == {"adds the marketplace shop from github.com/acme/shop"}
	_denials({"path": "./shop"}, {}) == {"adds the marketplace shop from the folder ./shop"}
	_denials({"kind": "plugin", "name": "a@b"}, {}) == {"enables the plugin a@b from a source that the project does not name"}
	_denials({"kind": "hooks_off", "name": "disableAllHooks"}, {}) == {"switches hooks off with disableAllHooks"}
}

test_baseline_warns if {
	_denials(_shop, {"profile": "baseline"}) == set()
	count(settings.warn) == 1 with input as fixture.setting(_shop) with data.config as {}
}

test_a_trusted_source_passes_only_at_its_ref if {
	trusted := {"trusted_sources": [{"source": "github.com/acme/*"}]}
	_denials(_shop, trusted) == set()
	count(_denials(object.union(_shop, {"ref": "refs/pull/1/head"}), trusted)) == 1
	count(_denials(_shop, {"trusted_sources": [{"source": "github.com/acme/*", "assurance": "verified"}]})) == 1
}

test_an_approval_lifts_all_but_the_limit if {
	approved := {"approvals": {fixture.digest: ["settings.json"]}}
	_denials(_shop, object.union(approved, {"limits": [{"layer": "user", "allowed_sources": ["github.com/acme/*"]}]})) == set()
	count(_denials(_shop, object.union(approved, {"limits": [{"layer": "user", "allowed_sources": ["example.com/*"]}]}))) == 1
}
