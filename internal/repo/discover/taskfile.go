package discover

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillvisa/skillvisa/audit/facts"
)

// taskNode has the keys of a task, a step, a variable or an include, each of which may also be a bare text.
type taskNode struct {
	Text string      `yaml:"-"`
	Line int         `yaml:"-"`
	List []*taskNode `yaml:"-"`

	Cmd, Defer, Sh, If                *taskNode
	Cmds, Deps, Status, Preconditions *taskNode
	Task, Dir, Taskfile               string
	Internal, Flatten                 bool
	Aliases                           []string
	Vars, Env, Tasks, Includes        map[string]*taskNode
}

func (n *taskNode) UnmarshalYAML(node *yaml.Node) error {
	type fields taskNode
	switch n.Line = node.Line; node.Kind {
	case yaml.ScalarNode:
		n.Text = node.Value
		return nil
	case yaml.SequenceNode:
		return node.Decode(&n.List)
	}
	return node.Decode((*fields)(n))
}

func (s *Survey) includeTaskfile(book *recipeBook, dir, file, prefix string) {
	text, ok := s.include(book, file)
	if !ok {
		return
	}
	// Only a plain decoding refuses aliases that loop or multiply, so it comes first.
	var top taskNode
	err := yaml.Unmarshal([]byte(text), new(any))
	if err == nil {
		err = yaml.Unmarshal([]byte(text), &top)
	}
	if err != nil {
		s.problem(file, 0, "is not a valid Taskfile: "+err.Error())
		return
	}
	book.fallback = "default"
	book.define("CLI_ARGS", "")
	book.shells = append(book.shells, book.taskVariables(file, &top)...)
	for _, name := range slices.Sorted(maps.Keys(top.Tasks)) {
		task := cmp.Or(top.Tasks[name], &taskNode{})
		r := &recipe{at: place{dir: place{dir: dir}.join(book.expand(task.Dir)), file: file, line: task.Line}, hidden: task.Internal}
		book.addTaskSteps(r, task, prefix)
		book.recipes[prefix+name] = r
		for _, alias := range task.Aliases {
			book.recipes[prefix+alias] = cmp.Or(book.recipes[prefix+alias], &recipe{at: r.at, calls: []string{prefix + name}, hidden: true})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(top.Includes)) {
		include, here := cmp.Or(top.Includes[name], &taskNode{}), place{dir: path.Dir(file)}
		included, runsIn, inner := here.join(book.expand(cmp.Or(include.Text, include.Taskfile))), dir, prefix+name+":"
		if include.Dir != "" {
			runsIn = here.join(book.expand(include.Dir))
		}
		if include.Flatten {
			inner = prefix
		}
		if included != "" {
			s.includeTaskfile(book, runsIn, cmp.Or(s.tree.first(included, taskfileNames), included), inner)
		}
	}
}

// taskVariables defines a node's variables, and returns the shell text that computes some of them.
func (b *recipeBook) taskVariables(file string, n *taskNode) (shells []facts.CommandEvidence) {
	for _, variables := range []map[string]*taskNode{n.Vars, n.Env} {
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			switch value := cmp.Or(variables[name], &taskNode{}); {
			case value.Sh != nil:
				shells = append(shells, facts.CommandEvidence{File: file, Line: value.Sh.Line, Text: value.Sh.Text})
			case value.Text != "":
				b.define(name, value.Text)
			}
		}
	}
	return shells
}

func (b *recipeBook) addTaskSteps(r *recipe, n *taskNode, prefix string) {
	if n == nil {
		return
	}
	call := func(name string) {
		if name, fromTop := strings.CutPrefix(name, ":"); fromTop {
			r.calls = append(r.calls, name)
		} else if name != "" {
			r.calls = append(r.calls, prefix+name)
		}
	}
	r.steps = append(r.steps, b.taskVariables(r.at.file, n)...)
	if n.Text != "" {
		r.steps = append(r.steps, facts.CommandEvidence{Line: n.Line, Text: n.Text})
	}
	call(n.Task)
	for _, dependency := range cmp.Or(n.Deps, &taskNode{}).List {
		if dependency != nil {
			call(cmp.Or(dependency.Text, dependency.Task))
		}
	}
	for _, inner := range append([]*taskNode{n.If, n.Preconditions, n.Status, n.Sh, n.Cmd, n.Cmds, n.Defer}, n.List...) {
		b.addTaskSteps(r, inner, prefix)
	}
}
