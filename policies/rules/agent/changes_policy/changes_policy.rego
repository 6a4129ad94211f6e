# METADATA
# title: An agent is about to change what is trusted or enforced
# description: >-
#   It would run a command of skillvisa that approves, trusts, signs or configures, or write to a layer, to the hook's
#   settings or to skillvisa itself. Or it would use run under a policy of its own choice, or to give a confined script
#   more than policy does. A hook asks the user where its harness can, unless policy is locked or sets this rule's
#   level.
# custom:
#   remedy: If you want this change, make it yourself, outside the agent.
#   controls: [AST09, CM-11]
#   actions: [change]
#   ask: true
package rules.agent.changes_policy

import data.skillvisa.lib

deny contains _finding($"the agent would write to {_change.path}") if _change.path != ""

deny contains _finding($"the agent would run skillvisa {_change.command}") if {
	_decides
	not _only_shows
}

deny contains _finding($"the agent would choose the policy of a run, with {lib.listed(choices)}") if {
	choices := (_run_flags & _policy_flags) | {name | some name in _change.run.variables; name in _policy_variables}
	count(choices) > 0
}

deny contains _finding($"the agent would widen a script's reach, with {lib.listed(_widenings)}; {_plain_start}") if {
	_change.run.confined
	count(_widenings) > 0
}

_change := input.request.change

_run_flags contains flag if some flag in _change.run.flags

_policy_flags := {"--add-dir", "--config", "--plugin-dir", "--policy", "--root", "--user-layer"}

_policy_variables := {"HOME", "XDG_CONFIG_HOME"}

_widenings contains flag if {
	some flag in _run_flags
	strings.any_prefix_match(flag, ["--allow-", "--sandbox"])
}

_widenings contains "--preset" if {
	"--preset" in _run_flags
	not _change.run.preset
}

_widenings contains $"the folder {folder}" if some folder in _change.run.outside

_plain_start := "a script that is started without skillvisa run gets what policy grants"

_decides if _change.command in {
	"approve", "enforce", "hook install", "hook uninstall", "init", "policy pull", "review", "revoke", "sign",
	"sync", "sync install", "sync uninstall", "trust add", "trust remove", "trust update",
}

_decides if {
	_change.command == "install"
	strings.any_prefix_match(_change.arguments, "--approve")
}

_decides if {
	_change.command == "remove"
	strings.any_prefix_match(_change.arguments, "--restore")
}

# The switch must come last, and after no flag whose value it could be.
_only_shows if {
	backwards := array.reverse(_change.arguments)
	backwards[0] in {"--help", "-h", "--dry-run", "--list"}
	not startswith(backwards[1], "-")
	not "--" in backwards
}

_finding(message) := {"msg": message, "remedy": $"Ask whoever keeps your organisation's policy{lib.contact}"} if {
	data.config.locked
} else := {"msg": message}
