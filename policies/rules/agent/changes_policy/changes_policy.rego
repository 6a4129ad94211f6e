# METADATA
# title: An agent is about to change what is trusted or enforced
# description: >-
#   It would run a command of skillvisa that approves, trusts, signs or configures, or write to a layer, to the hook's
#   settings or to skillvisa itself. A hook asks the user where its harness can, unless policy is locked or sets this
#   rule's level.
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

_change := input.request.change

_decides if _change.command in {
	"approve", "enforce", "hook install", "hook uninstall", "init", "policy pull", "review", "sign",
	"sync", "sync install", "sync uninstall", "trust add", "trust remove", "trust update",
}

_decides if {
	_change.command == "install"
	strings.any_prefix_match(_change.arguments, "--approve")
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
