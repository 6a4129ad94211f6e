# METADATA
# title: The skill holds a link or special file
# description: What a link leads to can change while the digest stays the same, and a pipe or device has no content to pin.
# custom:
#   remedy: Replace each link with a copy of its target, and remove special files.
#   controls: [AST02, SI-7, SR-4(3)]
#   needs: [symlinks]
package rules.integrity.symlink

deny contains {"msg": _describe(link), "file": link.path} if {
	some link in array.slice(input.skill.symlinks, 0, 20)
}

deny contains $"holds {more} more links or special files" if {
	more := count(input.skill.symlinks) - 20
	more > 0
}

_describe(link) := $"is a link to {link.target}" if {
	link.kind == "symlink"
} else := $"is a special file ({link.kind})"
