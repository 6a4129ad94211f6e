package engine

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// builtinMetadata reads the plain subset of YAML in which built-in rules write their METADATA, so that listing
// them takes no parse of their Rego. A test checks it against OPA's own reading of each.
func builtinMetadata(text string) *ast.Annotations {
	values, key := map[string]any{}, ""
	for line := range strings.Lines(strings.TrimPrefix(text, "# METADATA\n")) {
		line, isComment := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "# ")
		if !isComment {
			break
		}
		if folded, ok := values[key].(string); ok && key == "description" && line[0] == ' ' || ok && strings.HasPrefix(line, "    ") {
			values[key] = strings.TrimSpace(folded + " " + strings.TrimSpace(line))
			continue
		}
		var value string
		key, value, _ = strings.Cut(strings.TrimSpace(line), ": ")
		switch {
		case strings.HasPrefix(value, "["):
			var items []any
			for item := range strings.SplitSeq(strings.Trim(value, "[]"), ", ") {
				items = append(items, item)
			}
			values[key] = items
		case value == "true":
			values[key] = true
		default:
			values[key] = strings.TrimPrefix(value, ">-")
		}
	}
	title, _ := values["title"].(string)
	description, _ := values["description"].(string)
	return &ast.Annotations{Scope: "package", Title: title, Description: description, Custom: values}
}
