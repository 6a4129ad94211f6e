package rules.provenance.updated_test

import data.rules.provenance.updated as rule
import data.skillvisa.fixture
import data.skillvisa.lib

_pin := {
	"source": "approval", "status": "mismatch", "by": "appsec", "detail": "changed SKILL.md", "digest": "sha256:2",
	"from": "github.com/acme/app", "from_path": "skills/lint", "differences": [],
}

_config := {"update_sources": [{"source": "github.com/acme/*"}], "trusted_sources": [], "revoked": []}

_update(pin, origin) := object.union(fixture.from(origin), {"skill": {"pins": [object.union(_pin, pin)]}})

_works(subject, config) if lib.reviewed with input as subject with data.config as object.union(_config, config)

_differing(kind, capability) := _update({"differences": [{"kind": kind, "capability": capability, "value": "x"}]}, {})

test_prose_only_warns_until_it_is_approved if {
	rule.warn == {"changed since appsec approved it (changed SKILL.md), with no new access"} with input as _update({}, {})
		with data.config as _config
	count(rule.warn) == 0 with input as _update({}, {})
		with data.config as object.union(_config, {"approvals": {fixture.digest: ["lint"]}})
}

test_skills_and_commands_may_come_and_go if {
	every pair in [["added", "skill"], ["added", "command"], ["changed", "agent"], ["removed", "program"]] {
		_works(_differing(pair[0], pair[1]), {})
	}
}

test_access_hooks_and_servers_stop_it if {
	endswith(lib.since(_differing("added", "hook").skill.pins[0]), ", and has added hook x")
	every pair in [["declared", "net"], ["observed", "exec"], ["added", "agent"], ["changed", "hook"], ["removed", "mcp_server"]] {
		not _works(_differing(pair[0], pair[1]), {})
	}
}

test_it_must_be_the_same_thing_from_the_same_source if {
	not _works(_update({"from": ""}, {}), {})
	not _works(_update({"from_path": "skills/other"}, {}), {})
	not _works(_update({}, {"assurance": "claimed"}), {})
	not _works(_update({}, {"published": "no"}), {})
	not _works(_update({}, {}), {"update_sources": [{"source": "github.com/other/*"}]})
	not _works(_update({}, {}), {"revoked": ["sha256:2"]})
}

test_the_entry_gives_no_trust_by_itself if not _works(fixture.from({}), {})

test_a_plugin_and_its_skills_carry_each_other if {
	updated := {"origin": fixture.origin, "pins": [_pin]}
	_works(fixture.in_plugin({"covered_by": [object.union(fixture.kit, updated)]}), {})
	_works(fixture.plugin({"holds": [object.union(fixture.lint, updated), object.union(fixture.lint, {"tier": "managed"})]}), {})
	not _works(fixture.plugin({"holds": [object.union(fixture.lint, updated), fixture.lint]}), {})
}
