package manifest

import (
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/redact"
)

func (p *Parsed) readFields(top *yaml.Node) {
	if !WithinBounds(top) {
		p.problem(codeLimit, top.Line, "is past the limit for a manifest with its aliases expanded: 200,000 values, 4 MiB or 64 levels")
		p.Manifest.Name = firstName(top)
		return
	}
	seen := map[string]bool{}
	var declaration []field
	for _, f := range fields(top) {
		repeated := seen[f.key]
		seen[f.key] = true
		switch {
		case isDeclarationKey(f.key):
			declaration = append(declaration, f)
			continue
		case f.key == "metadata":
			declaration = append(declaration, slices.DeleteFunc(fields(f.value), func(f field) bool { return !isDeclarationKey(f.key) })...)
		case f.key == "name":
			p.names = append(p.names, strings.TrimSpace(scalarText(f.value)), scriptText(f.value))
		}
		if repeated {
			p.repeat(f)
		} else {
			p.readField(f)
		}
	}
	if p.Manifest.Version == "" {
		p.Manifest.Version = scalarText(child(child(top, "metadata"), "version"))
	}
	p.readDeclaration(declaration)
}

// firstName finds the name without expanding anything, so that a manifest past a limit is still found by it.
func firstName(top *yaml.Node) string {
	for i := 0; i+1 < len(top.Content); i += 2 {
		if top.Content[i].Value == "name" {
			return scalarText(resolve(top.Content[i+1]))
		}
	}
	return ""
}

func (p *Parsed) readField(f field) {
	m := &p.Manifest
	switch f.key {
	case "name":
		m.Name = strings.TrimSpace(p.text(f))
	case "version":
		m.Version = p.text(f)
	case "description":
		m.Description = p.text(f)
	case "license":
		m.License = p.text(f)
	case "env_vars":
		m.EnvVars = p.envVars(f)
	case "constitution":
		m.Constitution = p.constitution(f)
	case "requirements":
		m.Requirements = p.requirements(f)
	case "allowed-tools":
		m.AllowedTools = p.allowedTools(f)
	case "issuer":
		if issuer, ok := jsonValue(f.value).(map[string]any); ok {
			m.Issuer = issuer
		} else if name := p.text(f); name != "" {
			m.Issuer["name"] = name
		}
	default:
		m.Extra[f.key] = jsonValue(f.value)
	}
}

// repeat keeps the first value of a key given twice, or for a grant only what both values give.
func (p *Parsed) repeat(f field) {
	p.duplicate(f)
	switch f.key {
	case "allowed-tools":
		p.Manifest.AllowedTools = narrower(p.Manifest.AllowedTools, p.allowedTools(f), "*")
	case "env_vars":
		p.Manifest.EnvVars = narrower(p.Manifest.EnvVars, p.envVars(f), facts.EnvVar{Name: "*"})
	}
}

func (p *Parsed) duplicate(f field) {
	p.problem(codeDuplicate, f.line, "gives %q twice, and tools disagree on which counts; keep one", f.key)
}

// IsRepeatedKey reports whether a problem is that of a key given twice.
func IsRepeatedKey(problem facts.Problem) bool { return problem.Code == codeDuplicate }

func narrower[T comparable](a, b []T, everything T) []T {
	switch {
	case slices.Contains(a, everything):
		return b
	case slices.Contains(b, everything):
		return a
	}
	inB := map[T]bool{}
	for _, item := range b {
		inB[item] = true
	}
	return slices.DeleteFunc(a, func(item T) bool { return !inB[item] })
}

func (p *Parsed) wrongType(f field, want string) {
	p.problem(codeField, f.line, "has a value for %q that could not be read; write %s", f.key, want)
}

func (p *Parsed) text(f field) string {
	if f.value.Kind != yaml.ScalarNode {
		p.wrongType(f, "text, in quotes if it starts with a bracket")
	}
	return scalarText(f.value)
}

// texts reads one text or a list of them.
func (p *Parsed) texts(f field) []string {
	var texts []string
	for _, item := range f.items() {
		if item = resolve(item); item.Kind != yaml.ScalarNode {
			p.wrongType(f, "text or a list of texts")
		} else if text := strings.TrimSpace(scalarText(item)); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (p *Parsed) envVars(f field) []facts.EnvVar {
	var vars []facts.EnvVar
	index := map[string]int{}
	add := func(name string, details *yaml.Node) {
		required := isTrue(details) || isTrue(child(details, "required"))
		if i, repeated := index[name]; repeated {
			p.duplicate(field{key: name, line: f.line})
			vars[i].Required = vars[i].Required || required
		} else if isVariableName(name) {
			index[name] = len(vars)
			vars = append(vars, facts.EnvVar{Name: name, Required: required})
		} else {
			p.wrongType(f, "variable names, each with a description and whether it is required")
		}
	}
	for _, item := range f.items() {
		item = resolve(item)
		switch name := scalarText(child(item, "name")); {
		case item.Kind == yaml.SequenceNode:
			add("", item)
		case name != "" && item != f.value:
			add(name, item)
		default:
			for _, name := range strings.FieldsFunc(scalarText(item), isSeparator) {
				add(name, item)
			}
			for _, variable := range fields(item) {
				add(variable.key, variable.value)
			}
		}
	}
	return vars
}

func isSeparator(r rune) bool { return r == ',' || unicode.IsSpace(r) }

func isVariableName(name string) bool {
	return name != "" && !redact.IsToken(name) && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && r != '.' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func (p *Parsed) constitution(f field) []string {
	if f.value.Kind == yaml.ScalarNode {
		return splitClauses(scalarText(f.value))
	}
	var clauses []string
	for _, item := range f.items() {
		item = resolve(item)
		// "- PRIVACY: keep no data" is a clause to its author and a map to YAML.
		for _, titled := range fields(item) {
			clauses = append(clauses, titled.key+": "+strings.Join(p.texts(field{f.key, titled.line, titled.value}), " "))
		}
		if item.Kind != yaml.MappingNode {
			clauses = append(clauses, p.texts(field{f.key, item.Line, item})...)
		}
	}
	return clauses
}

// splitClauses starts a clause at each number or bullet. In text with neither, each line is one.
func splitClauses(text string) []string {
	var clauses [][]string
	numbered, marked := false, false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		marker, rest, _ := strings.Cut(line, " ")
		digits := strings.TrimRight(marker, ".)")
		isNumber := digits != marker && digits != "" && strings.Trim(digits, "0123456789") == ""
		switch {
		case line == "":
		case isNumber, !numbered && (marker == "-" || marker == "*"):
			numbered, marked = numbered || isNumber, true
			clauses = append(clauses, []string{strings.TrimSpace(rest)})
		case marked:
			clauses[len(clauses)-1] = append(clauses[len(clauses)-1], line)
		default:
			clauses = append(clauses, []string{line})
		}
	}
	joined := make([]string, len(clauses))
	for i, lines := range clauses {
		joined[i] = strings.Join(lines, " ")
	}
	return joined
}

func (p *Parsed) requirements(f field) []facts.Requirement {
	if f.value.Kind == yaml.MappingNode && p.Manifest.Format != Skillware {
		// Outside Skillware the key has no fixed meaning.
		p.Manifest.Extra[f.key] = jsonValue(f.value)
		return nil
	}
	var requirements []facts.Requirement
	for _, spec := range p.texts(f) {
		const afterName = " \t[(<>=!~;@,"
		name := spec
		if end := strings.IndexAny(spec+" ", afterName); strings.Contains(spec[:end], "://") {
			name = redact.Text(spec) // A bare URL is its own name.
		}
		name = name[:strings.IndexAny(name+" ", afterName)]
		requirements = append(requirements, facts.Requirement{Spec: spec, Name: name, Installed: "unknown"})
	}
	return requirements
}

// allowedTools splits at commas and spaces, but not within parentheses.
func (p *Parsed) allowedTools(f field) []string {
	var tools []string
	for _, text := range p.texts(f) {
		depth, start := 0, 0
		for i, r := range text + "," {
			switch {
			case i == len(text), depth == 0 && (r == ',' || r == ' ' || r == '\t' || r == '\n'):
				if i > start {
					tools = append(tools, text[start:i])
				}
				start = i + 1
			case r == '(':
				depth++
			case r == ')' && depth > 0:
				depth--
			}
		}
	}
	return union(tools)
}
