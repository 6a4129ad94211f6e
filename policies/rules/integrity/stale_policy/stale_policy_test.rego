package rules.integrity.stale_policy_test

import data.rules.integrity.stale_policy

_found(profile, days, bundle) := found if {
	found := [stale_policy.deny, stale_policy.warn] with input as {"request": {"time": "2027-01-15T00:00:00Z"}}
		with data.config as {"profile": profile, "policy_max_age_days": days, "bundles": [bundle]}
}

_warnings(days, fields) := _found("baseline", days, object.union({"revision": 7}, fields))[1]

test_an_expired_bundle_warns_and_strict_denies if {
	bundle := {"revision": 7, "expires": "2027-01-15T00:00:00Z"}
	reasons := {"policy bundle 7 expired at 2027-01-15T00:00:00Z"}
	_found("baseline", 0, bundle) == [set(), reasons]
	_found("strict", 0, bundle) == [reasons, set()]
}

test_a_bundle_holds_until_its_expiry if _warnings(0, {"expires": "2027-01-15T00:00:01Z"}) == set()

test_no_age_is_set if _warnings(0, {"pulled_at": "2020-01-01T00:00:00Z"}) == set()

test_a_pull_within_the_age_passes if _warnings(7, {"pulled_at": "2027-01-08T00:00:00Z"}) == set()

test_an_older_pull_warns if {
	found := _warnings(7, {"pulled_at": "2027-01-07T23:59:59Z"})
	found == {"policy bundle 7 was last pulled at 2027-01-07T23:59:59Z, and policy_max_age_days is 7"}
}

test_no_record_of_a_pull_warns if _warnings(7, {}) == {"policy bundle 7 has no successful pull on record"}

test_a_pull_in_the_future_warns if count(_warnings(7, {"pulled_at": "2099-01-01T00:00:00Z"})) == 1
