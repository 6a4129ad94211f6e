# METADATA
# title: The skill comes with a project that nobody has trusted
# description: >-
#   It is a project's own skill and is not reviewed, and neither the project's folder nor its clone's source is trusted.
#   It is denied at load, install and run, and an audit warns. A hook asks the user where its harness can,
#   unless policy is locked or sets this rule's level.
# custom:
#   remedy: If the project is yours or your team's, run skillvisa trust add with its source or its folder.
#   controls: [AST01, AST02, SR-4, CM-7(5), CM-11, PW.4.1]
#   ask: true
package rules.provenance.untrusted_project

import data.skillvisa.lib

deny contains _finding if {
	input.skill.tier == "project"
	input.request.action != "audit"
}

warn contains _finding if {
	input.skill.tier == "project"
	input.request.action == "audit"
}

_finding := {"msg": $"the project {_project} is not trusted, so its unreviewed skills do not load", "remedy": _remedy} if {
	not lib.in_trusted_project
	not lib.reviewed
}

# A root can lie above the working folder, and so outside the project.
_project := input.skill.root.path if {
	not _inside
} else := input.request.project.path if {
	input.request.project.source == ""
} else := input.request.project.source

_inside if {
	input.request.project.path != ""
	lib.within(input.skill.path, input.request.project.path)
}

_remedy := $"Ask whoever keeps your organisation's policy to trust it{lib.contact}" if {
	data.config.locked
} else := $"If it is yours or your team's, run: skillvisa trust add {lib.shell_word(_project)}"
