package engine

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
)

const builtinPrefix = "built-in/"

// module is one Rego file.
type module struct {
	// name is relative to the layer's Rego, and path names the file in messages.
	name, path, text string
	// layer is nil for built-in Rego.
	layer *config.Layer
	// pkg holds the parts of the package's name, and reads the parts of the data tree that the module refers to.
	pkg   []string
	reads []dataRef

	// parsed is set by parse. Built-in modules are parsed only once they are needed.
	parsed *ast.Module
	once   sync.Once
	err    error
}

func modulesOf(layer *config.Layer, texts map[string]string) []*module {
	var modules []*module
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		m := &module{name: name, path: builtinPrefix + name, text: texts[name], layer: layer}
		if layer != nil {
			m.path = layer.ModulePath(name)
		} else {
			m.scanImports()
		}
		modules = append(modules, m)
	}
	return modules
}

// scanImports relies on built-in Rego lying in a folder named for its package, and importing what it uses of other packages.
func (m *module) scanImports() {
	m.pkg = strings.Split(path.Dir(m.name), "/")
	for line := range strings.Lines(m.text) {
		if imported, ok := strings.CutPrefix(line, "import data."); ok {
			m.reads = append(m.reads, dataRef{path: strings.Split(strings.Fields(imported)[0], ".")})
		}
	}
}

// ruleID returns the id of the rule that the module belongs to, or "" for a module of helpers.
func (m *module) ruleID() string {
	if len(m.pkg) == 3 && m.pkg[0] == "rules" && !strings.Contains(m.pkg[1]+m.pkg[2], ".") {
		return m.pkg[1] + "." + m.pkg[2]
	}
	return ""
}

func (m *module) isRouter() bool { return m.layer == nil && len(m.pkg) == 1 }

// declaration is the line of the module's package.
func (m *module) declaration() *ast.Location {
	if m.layer != nil {
		return m.parsed.Package.Location
	}
	above, _, _ := strings.Cut(m.text, "\npackage ")
	return &ast.Location{File: m.path, Row: strings.Count(above, "\n") + 2}
}

func (m *module) parse() error {
	m.once.Do(func() {
		options := ast.ParserOptions{Capabilities: capabilities(), ProcessAnnotation: m.layer != nil, RegoVersion: ast.RegoV1}
		switch m.parsed, m.err = ast.ParseModuleWithOpts(m.path, m.text, options); {
		case m.err != nil:
			m.err = regoError(m.err)
		case m.parsed == nil:
			m.err = fmt.Errorf("%s:1: the file is empty; start it with package rules.<group>.<name>, or remove it", m.path)
		case m.layer != nil:
			m.pkg, m.reads = groundPath(m.parsed.Package.Path), reads(m)
		}
	})
	return m.err
}

// parseAll returns the parsed modules by path.
func parseAll(modules []*module) (map[string]*ast.Module, error) {
	if err := parallel.ForEachErr(len(modules), func(i int) error { return modules[i].parse() }); err != nil {
		return nil, err
	}
	parsed := map[string]*ast.Module{}
	for _, m := range modules {
		parsed[m.path] = m.parsed
	}
	return parsed, nil
}

// groundPath returns the constant parts that follow a reference's head.
func groundPath(ref ast.Ref) []string {
	var parts []string
	for _, term := range ref[1:] {
		part, ok := term.Value.(ast.String)
		if !ok {
			break
		}
		parts = append(parts, string(part))
	}
	return parts
}

func overlap(a, b []string) bool {
	shorter := min(len(a), len(b))
	return slices.Equal(a[:shorter], b[:shorter])
}
