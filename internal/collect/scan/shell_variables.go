package scan

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// variables tells a script's own variables from those of its environment, and keeps their values.
type variables struct {
	values map[string][]string
	// setIn is the function that sets a variable, or nil if it is also set elsewhere.
	setIn    map[string]*syntax.FuncDecl
	function *syntax.FuncDecl
	// replaced are the values that assignments in the open branches have overwritten.
	replaced []variable
	// hidden are the values behind the local variables of the open functions.
	hidden []variable
	// unset are the reads in functions, which may run after any other line.
	unset []variableRead
}

type variable struct {
	name   string
	values []string
}

type variableRead struct {
	name     string
	at       site
	function *syntax.FuncDecl
}

func unknownText() []string { return []string{hole} }

func (v *variables) set(name string, values []string) {
	v.replaced = append(v.replaced, variable{name, v.values[name]})
	v.values[name] = values
	if function, ok := v.setIn[name]; !ok {
		v.setIn[name] = v.function
	} else if function != v.function {
		v.setIn[name] = nil
	}
}

// maybe walks code that might not run: afterwards a variable may have its old value or its new one.
func (s *shell) maybe(walk func()) {
	start := len(s.replaced)
	walk()
	for _, old := range s.replaced[start:] {
		now := s.values[old.name]
		if !s.spend(1 + len(now)*len(old.values)/8) {
			return
		}
		if now != nil {
			s.values[old.name] = union(now, old.values, hole)
		}
	}
}

func (s *shell) inFunction(function *syntax.FuncDecl, walk func()) {
	outer, start, replaced := s.function, len(s.hidden), len(s.replaced)
	s.function = function
	s.maybe(walk)
	for i := len(s.hidden) - 1; i >= start; i-- {
		s.values[s.hidden[i].name] = s.hidden[i].values
	}
	s.function, s.hidden, s.replaced = outer, s.hidden[:start], s.replaced[:replaced]
}

// assigned walks an assignment's right side, and returns the values that it gives.
func (s *shell) assigned(node *syntax.Assign) []string {
	s.walk(node)
	values, separator := []string{""}, ""
	switch {
	case node.Index != nil || node.Name == nil:
		return unknownText()
	case node.Value != nil:
		values = s.word(node.Value)
	case node.Array != nil:
		separator = betweenItems
		for _, item := range node.Array.Elems {
			if item.Value != nil {
				values = s.concatEach(values, separator, s.word(item.Value))
			}
		}
	}
	if old := s.values[node.Name.Value]; node.Append && old != nil {
		return s.concatEach(old, separator, values)
	}
	return values
}

func (s *shell) declare(node *syntax.DeclClause) {
	exports := node.Variant.Value == "export" || node.Variant.Value == "readonly"
	for _, arg := range node.Args {
		values := s.assigned(arg)
		if arg.Name == nil || arg.Naked && exports {
			continue
		}
		name := arg.Name.Value
		if s.function != nil && !exports {
			s.hidden = append(s.hidden, variable{name, s.values[name]})
		}
		s.set(name, values)
	}
}

func (s *shell) iterate(node *syntax.WordIter) {
	var values []string
	for _, item := range node.Items {
		s.walk(item)
		for _, text := range s.word(item) {
			values = union(values, appendFields(nil, item, text), hole)
		}
	}
	if len(values) == 0 || len(values) > maxChoices+1 {
		values = unknownText()
	}
	s.set(node.Name.Value, values)
}

const shellOwnVariables = "_ BASH BASHOPTS BASHPID COLUMNS COPROC DIRSTACK EPOCHREALTIME EPOCHSECONDS EUID FUNCNAME GROUPS HOSTNAME HOSTTYPE IFS " +
	"LINENO LINES MACHTYPE MAPFILE OLDPWD OPTARG OPTIND OSTYPE PIPESTATUS PPID PS4 PWD RANDOM REPLY SECONDS SHELLOPTS SHLVL SRANDOM UID ZSH_VERSION"

// expands records the read of a variable that the script has not set.
func (s *shell) expands(node *syntax.ParamExp) {
	if node.Param == nil || !syntax.ValidName(node.Param.Value) {
		return
	}
	name, at := node.Param.Value, s.at(node.Param.Pos())
	if node.Excl && node.Index == nil {
		s.expandsIndirectly(at, node)
	}
	if s.values[name] != nil || node.Names != 0 || strings.HasPrefix(name, "BASH_") || listed(shellOwnVariables, name) {
		return
	}
	if s.function == nil {
		at.readsVariable(name)
	} else {
		s.unset = append(s.unset, variableRead{name, at, s.function})
	}
}

func (s *shell) expandsIndirectly(at site, node *syntax.ParamExp) {
	names := s.values[node.Param.Value]
	if names == nil {
		names = unknownText()
	}
	for _, name := range names {
		if s.values[name] == nil && (syntax.ValidName(name) || !known(name)) {
			at.readsVariable(name)
		}
	}
}

// reportReads records what functions read that no other part of the script sets.
func (s *shell) reportReads() {
	for _, read := range s.unset {
		if function, ok := s.setIn[read.name]; !ok || function == read.function {
			read.at.readsVariable(read.name)
		}
	}
}
