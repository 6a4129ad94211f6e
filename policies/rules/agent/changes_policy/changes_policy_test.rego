package rules.agent.changes_policy_test

import data.rules.agent.changes_policy as rule

_denied(command, line) if {
	count(rule.deny) == 1 with input.request.change as {"command": command, "arguments": split(line, " ")}
}

test_commands_that_decide_are_denied if {
	_denied("approve", "approve lint --reason fine")
	_denied("hook uninstall", "-C app hook uninstall claude")
	_denied("install", "install ./lint --approve=true")
	_denied("review", "review")
	_denied("init", "init --baseline")
	_denied("revoke", "revoke --withdraw skill:lint")
	_denied("remove", "remove --restore lint")
}

test_commands_that_only_look_pass if {
	not _denied("audit", "audit")
	not _denied("review", "review --list")
	not _denied("remove", "remove --revoked")
	not _denied("install", "install ./lint")
	not _denied("approve", "approve --list")
	not _denied("hook install", "hook install claude --dry-run")
}

test_a_switch_that_is_a_value_spares_nothing if {
	_denied("approve", "approve lint --reason --help")
	_denied("trust add", "trust add -- . --help")
}

test_a_write_is_denied_and_a_lock_leads_to_the_organisation if {
	some finding in rule.deny with input.request.change as {"path": "/etc/skillvisa"} with data.config.locked as true
	contains(finding.remedy, "organisation")
}

_run_denied(run) if {
	count(rule.deny) == 1 with input.request.change as {"command": "run", "run": run}
}

test_a_run_may_not_widen_what_is_confined if {
	_run_denied({"confined": true, "flags": ["--allow-net"]})
	_run_denied({"confined": true, "flags": ["--sandbox"]})
	_run_denied({"confined": true, "flags": ["--preset"], "preset": false})
	_run_denied({"confined": true, "outside": ["/srv"]})
	not _run_denied({"confined": true, "flags": ["--timeout", "--preset"], "preset": true})
	not _run_denied({"confined": false, "flags": ["--allow-net"], "outside": ["/srv"]})
}

test_a_run_may_not_choose_its_policy if {
	_run_denied({"confined": false, "flags": ["--user-layer"]})
	_run_denied({"confined": false, "variables": ["XDG_CONFIG_HOME"]})
	not _run_denied({"confined": true, "variables": ["DEBUG"]})
}
