# METADATA
# title: A link leads to something that cannot be pinned
# description: >-
#   The link leaves the skill's project or plugin, or leads to history, credentials or a folder around itself; or it
#   is a pipe or device. What is there can change while the digest stays the same. A link within the skill, or one whose
#   target is pinned with it, is no finding. A dead link within reach only warns, until the skill is reviewed, and a review
#   admits a virtual environment's link to its Python.
# custom:
#   remedy: Replace each link with a copy of its target, and remove special files.
#   controls: [AST02, SI-7, SR-4(3)]
#   needs: [symlinks]
package rules.integrity.symlink

import data.skillvisa.lib

deny contains {"msg": _describe(link), "file": link.path} if some link in array.slice(_refused, 0, 20)

deny contains $"holds {more} more links or special files" if {
	more := count(_refused) - 20
	more > 0
}

deny contains {"msg": msg, "file": link.path, "remedy": remedy} if {
	not lib.reviewed
	remedy := "Read the skill and approve it with skillvisa review, or delete the environment."
	link := _leading("interpreter")[0]
	msg := $"is a virtual environment's link to {link.target}, which is not pinned"
}

warn contains {"msg": $"is a dead link to {link.target}", "file": link.path, "remedy": "Mend or remove the link."} if {
	some link in array.slice(_leading("nowhere"), 0, 20)
	_matters(link)
}

_matters(_) if not lib.reviewed

_matters(link) if lower(link.path) == "skill.md"

_leading(where) := [link | some link in input.skill.symlinks; link.leads == where]

_refused := [link |
	some link in input.skill.symlinks
	not object.get(link, "leads", "") in {"inside", "pinned", "nowhere", "interpreter"}
]

_describe(link) := $"is a special file ({link.kind})" if {
	link.kind != "symlink"
} else := $"is a dead link to {link.target}, outside its project or plugin" if {
	link.leads == "nowhere_outside"
} else := $"is a link to {link.target}{object.get(_why, object.get(link, "leads", ""), "")}"

_why := {
	"outside": ", outside its project or plugin",
	"private": ", which is history, a credential, a cache or a special file",
	"above": ", a folder that holds the link itself",
}
