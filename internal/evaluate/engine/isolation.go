package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillvisa/skillvisa/internal/evaluate/config"
)

// dataRef is a part of the data tree that a layer defines or reads.
type dataRef struct {
	path     []string
	layer    *config.Layer
	location *ast.Location
	verb     string
	// doubtful is true for a read whose first name may be a local variable, and not the import.
	doubtful bool
}

// checkIsolation keeps each layer out of what those above it define or read. Rego merges rules across
// files, so one more "exempt if true" in a lower layer would otherwise open a higher layer's rule.
// The modules must be in layer order.
func checkIsolation(modules []*module) error {
	var held []dataRef
	for _, m := range modules {
		if m.layer != nil {
			if err := checkPackage(m, held); err != nil {
				return err
			}
			held = append(held, m.reads...)
		}
		held = append(held, dataRef{m.Package, m.layer, m.at(m.Line), "defines", false})
	}
	return nil
}

// checkData keeps a lower layer from supplying a key under data that the organisation's rules read, such as a list of exemptions.
func checkData(c *config.Config, modules []*module) error {
	for _, l := range c.Layers {
		for _, key := range slices.Sorted(maps.Keys(l.Settings.Data)) {
			if l.Kind == config.Organisation || l.Restricted != "" || c.OrganisationSets("data."+key) {
				continue
			}
			for _, m := range modules {
				i := slices.IndexFunc(m.reads, func(h dataRef) bool { return overlap(h.path, []string{"config", "data", key}) })
				if i >= 0 && m.layer.Kind == config.Organisation {
					return fmt.Errorf("%s: the organisation's rule at %s reads data.%s, so only the organisation can set it; remove or rename the key",
						l.At(0), at(m.reads[i].location), key)
				}
			}
		}
	}
	return nil
}

func checkPackage(m *module, held []dataRef) error {
	where, path := at(m.at(m.Line)), m.Package
	if slices.Contains([]string{"skillvisa", "config", "system"}, path[0]) {
		return fmt.Errorf("%s: packages under %s are reserved; put rules in rules.<group>.<name>, and helpers in a package such as lib.acme", where, path[0])
	}
	for _, h := range held {
		if h.layer != m.layer && overlap(path, h.path) {
			owner := "the built-in policy"
			if h.layer != nil {
				owner = "the " + h.layer.Name() + " layer"
			}
			fix := "choose another package name"
			if h.layer != nil && h.layer.Revision > 0 {
				fix += ", or try a new version of that policy with skillvisa policy test and skillvisa policy impact --candidate"
			}
			return fmt.Errorf("%s: %s would extend %s, which %s %s at %s; no layer can change another's Rego, so %s",
				where, m.parsed.Package, strings.Join(append([]string{"data"}, h.path...), "."), owner, h.verb, at(h.location), fix)
		}
	}
	return nil
}

// reads lists the parts of the data tree that a module refers to, by their constant prefixes.
func reads(m *module) []dataRef {
	imports := map[ast.Var]ast.Ref{ast.DefaultRootDocument.Value.(ast.Var): ast.DefaultRootRef}
	for _, imported := range m.parsed.Imports {
		if ref, ok := imported.Path.Value.(ast.Ref); ok && ref.HasPrefix(ast.DefaultRootRef) {
			imports[imported.Name()] = ref
		}
	}
	var held []dataRef
	var locals ast.VarSet
	var visit func(node any) bool
	visit = func(node any) bool {
		term, ok := node.(*ast.Term)
		if !ok {
			return false
		}
		ref, isRef := term.Value.(ast.Ref)
		if !isRef {
			ref = ast.Ref{term}
		}
		head, isVar := ref[0].Value.(ast.Var)
		if !isVar {
			return false
		}
		if base, ok := imports[head]; ok {
			held = append(held, dataRef{append(groundPath(base), groundPath(ref)...), m.layer, term.Location, "reads", locals.Contains(head)})
		}
		for _, part := range ref[1:] {
			ast.NewGenericVisitor(visit).Walk(part)
		}
		return true
	}
	for _, rule := range m.parsed.Rules {
		locals = localVariables(rule)
		ast.NewGenericVisitor(visit).Walk(rule)
	}
	return held
}
