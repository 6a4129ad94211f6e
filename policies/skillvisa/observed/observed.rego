# METADATA
# description: Helpers for rules about input.skill.observed.
package skillvisa.observed

import data.skillvisa.lib

of(capability) := object.get(_by_capability, capability, set())

_by_capability[seen.capability] contains seen if some seen in input.skill.observed

values(items) := {seen.value | some seen in items}

# One finding for all the items, placed at the first that is not in a test. Without items there is none.
finding(items, message) := {"msg": message, "file": first.file, "line": first.line} if first := _first(items)

_first(items) := min({[seen.test, seen.file, seen.line, seen] | some seen in items})[3]

# Words the values as "a (also b, c)", where a is the one at the finding's place.
listed(items) := $"{first} (also {lib.listed(others)})" if {
	first := _name(_first(items))
	others := {_name(seen) | some seen in items} - {first}
	count(others) > 0
} else := _name(_first(items))

_name(seen) := $`"{seen.value}"` if {
	seen.capability == "hidden_text"
} else := seen.value if {
	seen.value != "*"
} else := $"a computed {_nouns[seen.capability]}"

_nouns := {"read": "path", "write": "path", "exec": "program", "env": "name", "net": "host", "remote_script": "host"}

# Whether strict denies the items: the skill is not reviewed, and they are not all in its tests.
denied(items) if {
	lib.strict
	not lib.reviewed
	false in {seen.test | some seen in items}
}

# Whether a review has settled a rule's warnings. It does not lift a denial that configuration asks for by name.
answered(rule) if {
	lib.reviewed
	not always_denied(rule)
}

always_denied(rule) if data.config.rules[rule].level == "deny"

# What the skill declares, with what configuration grants it.
allowed[capability] := granted | {value | some value in input.skill.declared[capability]} if {
	some capability, granted in lib.granted
}

# The word that a declaration has for an observation: a host, program or variable, or where a path lies.
word(seen) := lower(seen.value) if {
	seen.capability == "exec"
} else := seen.value if {
	not seen.capability in {"read", "write"}
} else := "skill" if {
	startswith(seen.value, "$SKILL")
} else := "project" if {
	not regex.match(`^([/~]|\.\.(/|$))`, seen.value)
} else := "outside"

# Whether the words of a declaration cover an observation. "python" covers python3, and the other way round.
covers(words, seen) if {
	seen.capability == "net"
	lib.covers_host(words, seen.value)
} else if {
	some declared in words
	declared in {"*", word(seen)}
} else if {
	seen.capability == "exec"
	some declared in words
	trim_right(declared, "0123456789.") == trim_right(word(seen), "0123456789.")
}
