package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillvisa/skillvisa/internal/evaluate/config"
)

// Export returns the Rego and the data, by their paths in an OPA bundle.
func (p *Program) Export() (map[string][]byte, error) {
	// What this machine has pulled says nothing about the one that takes the bundle.
	document := p.Document
	document.Bundles = nil
	data, err := ast.JSON(dataOf(document))
	if err != nil {
		return nil, err
	}
	encoded, err := json.MarshalIndent(data, "", "  ")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"data.json": encoded}
	var layers []*config.Layer
	for _, m := range p.modules {
		path := builtinPrefix + m.name
		if m.layer != nil {
			if !slices.Contains(layers, m.layer) {
				layers = append(layers, m.layer)
			}
			path = fmt.Sprintf("layer-%d/%s", len(layers), m.name)
		}
		if !strings.HasSuffix(path, ".rego") {
			path += ".rego"
		}
		files[path] = []byte(m.text)
	}
	return files, nil
}
