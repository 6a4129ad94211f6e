# METADATA
# title: The code reaches for more than is declared or granted
# description: >-
#   A host, program, file or variable in the code is outside the skill's declaration and its grants. Baseline denies if
#   the skill has a declaration, and is otherwise silent; strict denies. Both only warn about tests, variables, and
#   values that the source does not show, and pass a reviewed skill. At the level deny, it holds for every skill.
# custom:
#   remedy: Remove the use, or declare it in the manifest. `skillvisa explain` suggests a whole declaration.
#   controls: [AST03, AC-6, PO.5.2]
#   needs: [observed]
package rules.capability.undeclared

import data.skillvisa.lib
import data.skillvisa.observed

deny contains _finding(capability, {seen | some seen in items; _certain(seen)}) if {
	_enforced
	some capability, items in _undeclared
}

warn contains _finding(capability, {seen | some seen in items; not _denied(seen)}) if {
	some capability, items in _undeclared
}

_enforced if {
	not lib.reviewed
	true in {input.skill.declared.present, data.config.profile == "strict"}
}

_certain(seen) if {
	not seen.test
	seen.value != "*"
	seen.capability != "env"
}

_denied(seen) if {
	_enforced
	_certain(seen)
}

_verbs := {"read": "reads", "write": "writes", "net": "connects to", "exec": "starts", "env": "reads the variable"}

_applies if _enforced

_applies if observed.always_denied("capability.undeclared")

_undeclared[seen.capability] contains seen if {
	_applies
	some seen in input.skill.observed
	_verbs[seen.capability]
	not _needs_no_mention(seen.capability, seen.value)
	not observed.covers(observed.allowed[seen.capability], seen)
}

_needs_no_mention("net", value) if regex.match(`^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1?)$`, value)

_needs_no_mention("write", value) if startswith($"{value}/", "/tmp/")

_needs_no_mention("read", value) if regex.match(`^(\$SKILL|/(tmp|usr|lib|proc|sys|etc/os-release))(/|$)`, value)

_needs_no_mention("read", value) if value in _own_files

_needs_no_mention("env", _) if not input.skill.declared.present

# Secrets and the whole environment are for capability.undeclared_env.
_needs_no_mention("env", value) if lib.secret_like(value)

_needs_no_mention("env", value) if {
	value in {"*", "CI", "HOME", "LANG", "LC_ALL", "NO_COLOR", "PATH", "PWD", "SHELL", "TERM", "TMPDIR", "TZ", "USER"}
}

_own_files contains file.path if some file in input.skill.files

_finding(capability, items) := observed.finding(items, message) if {
	advice := _advice(capability, {observed.word(seen) | some seen in items})
	message := $"{_verbs[capability]} {observed.listed(items)}, which the manifest does not declare; {advice}"
}

_advice(capability, words) := $`only "allow-{capability}: yes" would` if {
	words == {"*"}
} else := "no declaration covers a path outside the project and the skill" if {
	"outside" in words
	capability in {"read", "write"}
} else := $`"allow-{capability}: {concat(", ", ((words - {"*"}) | declared))}" would` if {
	declared := {word | some word in input.skill.declared[capability]}
}
