package rules.install.lock_mismatch_test

import data.rules.install.lock_mismatch
import data.skillvisa.fixture

_waiver := {
	"rule": "integrity.lock_mismatch", "expires": "2027-02-01",
	"skill": "lint", "digest": fixture.digest, "tier": "", "signer": "", "root": "",
}

_denials(status, waivers) := found if {
	skill := fixture.skill({"pins": [{"source": "lock", "file": "/kit/skills.lock.json", "status": status}]})
	found := lock_mismatch.deny with input as skill with data.config as {"waivers": waivers}
}

test_a_mismatch_is_denied if {
	_denials("mismatch", []) == {"cannot be installed while it differs from /kit/skills.lock.json"}
}

test_a_match_passes if _denials("match", []) == set()

test_a_waiver_lifts_it if _denials("mismatch", [_waiver]) == set()

test_an_expired_waiver_does_not if count(_denials("mismatch", [object.union(_waiver, {"expires": "2027-01-01"})])) == 1
