package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillvisa/skillvisa/internal/base/suggest"
)

// checkReferences refuses a layer's reference to a part of data that nothing defines.
// Rego takes one for undefined, so a misspelt name would make a deny rule pass every skill.
func checkReferences(modules []*module, settings ast.Object) error {
	for _, m := range modules {
		if m.layer == nil {
			continue
		}
		for _, read := range m.reads {
			if read.doubtful {
				continue
			}
			for depth, name := range read.path {
				names, err := namesBelow(read.path[:depth], modules, settings)
				if err != nil {
					return err
				}
				if len(names) > 0 && !slices.Contains(names, name) {
					return fmt.Errorf("%s: nothing defines data.%s; %s", at(read.location), strings.Join(read.path[:depth+1], "."),
						suggest.Hint(name, names, "correct the name, or add the file that defines it"))
				}
			}
		}
	}
	return nil
}

// namesBelow lists the packages, rules or settings directly below a path. There are none inside a value, whose keys are not known.
func namesBelow(path []string, modules []*module, settings ast.Object) (names []string, err error) {
	if len(path) == 0 {
		names = append(names, "config")
	}
	if slices.Equal(path, []string{"config"}) {
		for _, key := range settings.Keys() {
			names = append(names, string(key.Value.(ast.String)))
		}
	}
	for _, m := range modules {
		if !overlap(path, m.Package) {
			continue
		}
		if len(m.Package) > len(path) {
			names = append(names, m.Package[len(path)])
			continue
		}
		if err := m.parse(); err != nil {
			return nil, err
		}
		for _, rule := range m.parsed.Rules {
			head := rule.Head.Ref()
			switch defined := slices.Concat(m.Package, []string{head[0].String()}, groundPath(head)); {
			case !overlap(path, defined):
			case len(defined) <= len(path):
				return nil, nil
			default:
				names = append(names, defined[len(path)])
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// localVariables lists the names that a rule declares anywhere, which hide imports of the same name.
func localVariables(rule *ast.Rule) ast.VarSet {
	locals := ast.NewVarSet()
	declare := func(terms ...*ast.Term) {
		for _, term := range terms {
			if term != nil {
				locals.Update(term.Vars())
			}
		}
	}
	declare(rule.Head.Args...)
	ast.WalkExprs(rule, func(expr *ast.Expr) bool {
		switch terms := expr.Terms.(type) {
		case *ast.Every:
			declare(terms.Key, terms.Value)
		case *ast.SomeDecl:
			if call, ok := terms.Symbols[0].Value.(ast.Call); ok {
				// In "some x in list", the operator comes first and the list last.
				declare(call[1 : len(call)-1]...)
			} else {
				declare(terms.Symbols...)
			}
		default:
			if expr.IsAssignment() {
				declare(expr.Operand(0))
			}
		}
		return false
	})
	return locals
}

// LayersRead reports whether a layer's Rego refers to any part of the documents with these names, such as input.skill.path.
func (p *Program) LayersRead(names ...string) (found bool) {
	check := func(path []string) {
		found = found || slices.ContainsFunc(names, func(name string) bool { return overlap(path, strings.Split(name, ".")) })
	}
	for _, m := range p.modules {
		if m.layer == nil {
			continue
		}
		for _, read := range m.reads {
			check(append([]string{"data"}, read.path...))
		}
		ast.WalkRefs(m.parsed, func(ref ast.Ref) bool {
			if ref.HasPrefix(ast.InputRootRef) {
				check(append([]string{"input"}, groundPath(ref)...))
			}
			return false
		})
	}
	return found
}
