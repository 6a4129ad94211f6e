package manifest

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skillvisa/skillvisa/internal/base/redact"
)

func isDeclarationKey(key string) bool {
	return slices.Contains([]string{"entry", "allow-read", "allow-write", "allow-net", "allow-exec", "allow-env"}, key)
}

func (p *Parsed) readDeclaration(declaration []field) {
	d := &p.Declared
	lists := map[string]*[]string{"allow-read": &d.Read, "allow-write": &d.Write, "allow-net": &d.Net, "allow-exec": &d.Exec, "allow-env": &d.Env}
	seen := map[string]bool{}
	for _, f := range declaration {
		repeated := seen[f.key]
		seen[f.key] = true
		if repeated {
			p.duplicate(f)
		}
		list, isGrant := lists[f.key]
		switch {
		case !isGrant && !repeated:
			d.Entry = strings.TrimSpace(p.text(f))
		case isGrant && repeated:
			*list = narrower(*list, p.grant(f), "*")
		case isGrant:
			d.Present, *list = true, p.grant(f)
		}
	}
	for _, variable := range p.Manifest.EnvVars {
		d.Env = append(d.Env, variable.Name)
	}
	d.Env = union(d.Env)
}

// grant reads an allow-* key. A word that is not understood grants nothing.
func (p *Parsed) grant(f field) []string {
	var granted []string
	for _, word := range strings.FieldsFunc(strings.Join(p.texts(f), ","), func(r rune) bool { return r == ',' || r == '\n' }) {
		word = strings.TrimSpace(word)
		switch lower := strings.ToLower(word); {
		case word == "":
		case lower == "none" || lower == "no" || lower == "false":
			return nil
		default:
			value, want := GrantValue(strings.TrimPrefix(f.key, "allow-"), word)
			if value == "" {
				// Whatever is given for a variable may be a secret. One that is recognised is left for the auditor to note.
				if name, _, assigns := strings.Cut(word, "="); assigns && redact.Text(word) == word {
					word = name + "=" + redact.Mask
				}
				p.problem(codeField, f.line, "has %q under %s, which grants nothing; write %s, separated by commas", word, f.key, want)
				continue
			}
			granted = append(granted, value)
		}
	}
	if slices.Contains(granted, "*") {
		return []string{"*"}
	}
	return union(granted)
}

// GrantValue normalises one word of access for read, write, net, exec or env.
// For a word that is not valid it returns "", and want says what is.
func GrantValue(capability, word string) (value, want string) {
	lower := strings.ToLower(word)
	valid := false
	switch {
	case capability == "read" || capability == "write":
		valid, want = lower == "project" || lower == "skill", "project or skill, never a path"
	case lower == "yes" || lower == "true" || lower == "*":
		return "*", ""
	case capability == "net":
		lower = strings.TrimSuffix(strings.TrimPrefix(lower, "*."), ".")
		valid, want = madeOf(lower, "-._:[]"), "yes, or host names without a scheme or path"
	case capability == "exec":
		valid, want = madeOf(lower, "-._+"), "yes, or program names without a path"
	case capability == "env":
		lower = word
		valid, want = isVariableName(word), "variable names"
	}
	if !valid {
		return "", want
	}
	return lower, ""
}

// OperatorValue is GrantValue for a flag or a grant, which may also name a path. That is returned as it was written.
func OperatorValue(capability, word string) (value, want string) {
	if capability != "read" && capability != "write" {
		return GrantValue(capability, word)
	}
	if IsPath(word) {
		return word, ""
	}
	value, _ = GrantValue(capability, word)
	return value, "project, skill, or a path such as ./data or ~/Downloads"
}

// IsPath tells a path from the name of a scope.
func IsPath(word string) bool {
	return strings.ContainsAny(word, `/\`) || word == "~" || word == "." || word == ".."
}

func madeOf(word, punctuation string) bool {
	return strings.Trim(word, punctuation) != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
}
