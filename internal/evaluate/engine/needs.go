package engine

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// needs says what a built-in rule looks at: unless the skill has one of these, the rule finds nothing.
// Such a rule is neither compiled nor asked, which is most of what makes a cold check quick. The decision
// is the same, and a test holds each row to that. A rule without a row is always asked.
//
// A need is a path into the fact document. It is met by a value that is not empty, or with "=" by that value.
var needs = map[string][]string{
	"capability.credential":     {"observed.capability=credential"},
	"capability.dynamic":        {"observed.capability=dynamic"},
	"capability.opaque":         {"observed.capability=opaque"},
	"capability.undeclared":     {"observed"},
	"capability.undeclared_env": {"observed.capability=env"},
	"capability.unused":         {"declared.present"},
	"content.hidden_text":       {"observed.capability=hidden_text"},
	"content.remote_script":     {"observed.capability=remote_script"},
	"content.reported":          {"evidence"},
	"content.runs_on_load":      {"observed.capability=on_load"},
	"integrity.bytecode":        {"unpinned"},
	"integrity.incomplete":      {"problems"},
	"integrity.lock_mismatch":   {"pins.status=mismatch", "pins.corrupt"},
	"integrity.modified":        {"pins.status=mismatch", "pins.corrupt"},
	"integrity.symlink":         {"symlinks"},
	"integrity.weak_mismatch":   {"pins.caveat", "pins.corrupt"},
	"manifest.constitution":     {"declared.env"},
	"manifest.invalid":          {"problems"},
	"manifest.sensitive_env":    {"declared.env"},
	"provenance.shadowing":      {"shadowing.shadows"},
	"provenance.unresolved":     {"path="},
	"signature.expired":         {"signatures.status=expired"},
	"signature.invalid":         {"signatures.status=invalid", "signatures.modified", "signatures.missing", "signatures.extra"},
	"signature.uncovered":       {"signatures.uncovered"},
	"signature.unsupported":     {"signatures.status=unsupported"},
	"signature.untrusted":       {"signatures.status=untrusted"},
}

func mayFire(id string, skill ast.Value) bool {
	list, known := needs[id]
	return !known || slices.ContainsFunc(list, func(need string) bool {
		path, want, exact := strings.Cut(need, "=")
		return meets(skill, path, want, exact)
	})
}

func meets(value ast.Value, path, want string, exact bool) bool {
	switch value := value.(type) {
	case ast.Object:
		if path == "" {
			return true
		}
		key, rest, _ := strings.Cut(path, ".")
		child := value.Get(ast.InternedTerm(key))
		return child != nil && meets(child.Value, rest, want, exact)
	case *ast.Array:
		return value.Until(func(item *ast.Term) bool { return path == "" || meets(item.Value, path, want, exact) })
	case ast.String:
		return exact && string(value) == want || !exact && value != ""
	}
	return value == ast.Boolean(true)
}
