# METADATA
# title: An agent's command starts a script that cannot be confined
# description: >-
#   run.confine sends this skill's scripts through run, and the command is not of a form that can be sent there. Where
#   the machine has no sandbox, declared warns, and all denies unless run.unenforced is allow. Nothing lifts this rule.
# custom:
#   remedy: Start the script as a command of its own, as in python3 PATH ARG..., with its path written out.
#   controls: [AST06, AC-6, SC-39]
#   actions: [load]
#   final: true
package rules.run.confine

import data.skillvisa.lib

# The agent reads only the message, so that holds the form to use.
deny contains $"its scripts must run confined, and {obstacle}; use this form: {_form}" if {
	obstacle := input.request.script.obstacle
	obstacle != ""
	input.request.sandbox.level != "none"
	lib.confinement.wanted
}

deny contains {
	"msg": "run.confine is all, and this machine has no sandbox",
	"remedy": "Use a machine where skillvisa doctor reports a sandbox, or ask for run.unenforced to be set to allow.",
} if {
	_lacks_sandbox
	_demands_sandbox
}

warn contains {
	"msg": "this machine has no sandbox, so skills' scripts run unconfined",
	"remedy": "skillvisa doctor says why.",
} if {
	_lacks_sandbox
	not _demands_sandbox
}

_form := $"skillvisa run {lib.shell_word(input.skill.path)} --for-agent . -- INTERPRETER SCRIPT ARG..."

_lacks_sandbox if {
	input.request.script
	input.request.sandbox.level == "none"
	lib.confinement.wanted
}

_demands_sandbox if {
	lib.confine_setting == "all"
	object.get(data.config.run, "unenforced", "") != "allow"
}
