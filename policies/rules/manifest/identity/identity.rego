# METADATA
# title: The name differs from the folder
# description: >-
#   Some harnesses go by the folder and others by the name, so the skill can answer to another's id. It warns.
#   Letter case and punctuation do not count, nor does a folder that is named for a version or ends in one.
# custom:
#   remedy: Make the manifest's name and the folder's name the same.
#   controls: [AST04, AST10]
package rules.manifest.identity

warn contains {"msg": $"names the skill {name}, but its folder is {folder}", "file": input.skill.manifest.file} if {
	name := input.skill.manifest.name
	name != ""
	not input.skill.manifest.format in {"command", "plugin"}
	input.skill.path != object.get(input.skill, ["plugin", "path"], "")

	path := replace(input.skill.path, `\`, "/")
	not endswith(path, $"/{name}")
	folder := array.reverse(split(path, "/"))[0]
	not regex.match($"^{_version}$", folder)
	not _letters(name) in {_letters(folder), _letters(regex.replace(folder, $"[-_@]{_version}$", ""))}
}

# A release's number, or a commit as harnesses shorten it.
_version := `([vV]?\d+((\.\d+)+([-+][\w.]+)?)?|[0-9a-f]{7,8}|[0-9a-f]{12}|[0-9a-f]{40})`

_letters(text) := regex.replace(lower(text), `[^\pL\pN]`, "")
