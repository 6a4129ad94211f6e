# METADATA
# title: The policy in force is out of date
# description: >-
#   A pulled bundle is past the expiry that it was built with, or its last successful pull is more than policy_max_age_days ago.
#   Revocations made since then have not reached this machine. Baseline warns; strict denies.
# custom:
#   remedy: Run skillvisa sync or skillvisa policy pull. If the bundle has expired at its source, ask its publisher for a new one.
#   controls: [AST09, CM-11, PO.4.1]
#   settings: [policy_max_age_days, bundle.expires]
package rules.integrity.stale_policy

import data.skillvisa.lib

deny contains reason if {
	lib.strict
	some reason in _reasons
}

warn contains reason if {
	not lib.strict
	some reason in _reasons
}

_now := time.parse_rfc3339_ns(input.request.time)

_day := ((24 * 60) * 60) * 1000000000

_reasons contains $"policy bundle {bundle.revision} expired at {bundle.expires}" if {
	some bundle in data.config.bundles
	time.parse_rfc3339_ns(bundle.expires) <= _now
}

_reasons contains $"policy bundle {bundle.revision} {overdue}" if {
	days := data.config.policy_max_age_days
	days > 0
	some bundle in data.config.bundles
	overdue := _overdue(bundle, days)
}

# A pull dated ahead of the clock would otherwise stay fresh until that date.
_overdue(bundle, days) := "has no successful pull on record" if {
	not bundle.pulled_at
} else := $"was last pulled at {bundle.pulled_at}, and policy_max_age_days is {days}" if {
	_now - time.parse_rfc3339_ns(bundle.pulled_at) > days * _day
} else := $"was last pulled at {bundle.pulled_at}, which is in the future" if {
	time.parse_rfc3339_ns(bundle.pulled_at) - _now > _day
}
