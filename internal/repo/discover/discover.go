// Package discover finds a repository's components and commands by reading its files.
// It starts no process.
package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
)

// Survey is what a repository's files say. It is not safe for concurrent use.
type Survey struct {
	Components    []*Component    `json:"components"`
	Commands      []*Command      `json:"commands"`
	Unconvertible []Unconvertible `json:"not_convertible"`
	Problems      []facts.Problem `json:"problems"`

	tree      *tree
	byPath    map[string]*Component
	packages  map[string]*nodePackage
	pythons   map[string]*tomlFile
	crates    map[string]*tomlFile
	makefiles map[string]*makeProject
	books     map[string]*recipeBook
}

// Component is a folder that holds a manifest.
type Component struct {
	Path string `json:"path"`
	// Names are those that its manifests give it.
	Names []string `json:"names"`
	// Tools are its package managers and build tools.
	Tools     []string `json:"tools"`
	Manifests []string `json:"manifests"`
	// Workspace is the component whose workspace it belongs to, or empty.
	Workspace    string   `json:"workspace"`
	Capabilities []string `json:"capabilities"`
}

// Unconvertible is a workflow step that only a shell or a runner could start.
type Unconvertible struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Text   string `json:"text"`
	Reason string `json:"reason"`
	// Capabilities are those that the text appears to serve.
	Capabilities []string `json:"capabilities"`
}

// Read surveys the repository at root. A file that cannot be read is a problem, not an error.
func Read(root string) (*Survey, error) {
	files, err := walk(root)
	if err != nil {
		return nil, err
	}
	s := &Survey{
		Components: []*Component{}, Commands: []*Command{}, Unconvertible: []Unconvertible{},
		Problems: append([]facts.Problem{}, files.problems...),
		tree:     files, byPath: map[string]*Component{}, packages: map[string]*nodePackage{}, pythons: map[string]*tomlFile{},
		crates: map[string]*tomlFile{}, makefiles: map[string]*makeProject{}, books: map[string]*recipeBook{},
	}
	// Folders come parents first, so a workspace is known before its members.
	for _, dir := range files.folders {
		s.readNode(dir)
		s.readPython(dir)
		s.readCargo(dir)
		s.readGo(dir)
	}
	// Make targets and workflow steps are classed by what they run, so the manifests that they may call are read first.
	for _, dir := range files.folders {
		s.readMake(dir)
		s.readRecipes(dir)
	}
	s.readWorkflows()

	for _, command := range s.Commands {
		s.Trace(command)
		if component := s.Component(command.Component); component != nil {
			component.Capabilities = appendNew(component.Capabilities, command.Capability)
		}
	}
	s.redact()
	slices.SortStableFunc(s.Commands, Compare)
	slices.SortFunc(s.Components, func(a, b *Component) int { return compareFolders(a.Path, b.Path) })
	for _, component := range s.Components {
		slices.SortFunc(component.Capabilities, compareCapabilities)
	}
	return s, nil
}

// Component returns the component at a folder, or nil.
func (s *Survey) Component(dir string) *Component { return s.byPath[dir] }

// Enclosing names the nearest component at or above a folder, or the root.
func (s *Survey) Enclosing(dir string) string {
	for _, folder := range repopath.Upward(dir) {
		if s.Component(folder) != nil {
			return folder
		}
	}
	return "."
}

// register notes a manifest, and so makes its folder a component.
func (s *Survey) register(manifest, name, workspace string, tools ...string) {
	dir := path.Dir(manifest)
	component := s.Component(dir)
	if component == nil {
		component = &Component{Path: dir, Names: []string{}, Tools: []string{}, Capabilities: []string{}}
		s.byPath[dir] = component
		s.Components = append(s.Components, component)
	}
	component.Manifests = append(component.Manifests, manifest)
	component.Tools = appendNew(component.Tools, tools...)
	component.Workspace = cmp.Or(component.Workspace, workspace)
	if name != "" {
		component.Names = appendNew(component.Names, name)
	}
}

// offer adds a local command that runs in its component's folder.
func (s *Survey) offer(from Origin, dir, capability string, vector []string, evidence ...facts.CommandEvidence) *Command {
	command := NewCommand(capability, dir, dir, vector)
	command.Origin = from
	command.Source = from.source
	command.Evidence = evidence
	s.Commands = append(s.Commands, command)
	return command
}

// text reads a file, or records why it cannot.
func (s *Survey) text(file string) (string, bool) {
	text, err := s.tree.read(file)
	if err != nil {
		s.problem(file, 0, "cannot be read: "+err.Error())
	}
	return text, err == nil
}

func (s *Survey) problem(file string, line int, message string) {
	s.Problems = appendNew(s.Problems, unreadable(file, line, message))
}

func unreadable(file string, line int, message string) facts.Problem {
	return facts.Problem{Code: "command.unreadable", File: file, Line: line, Message: message}
}

// Presence names evidence that a file exists, where its content does not decide the command.
const Presence = "file exists"

func presence(file string) facts.CommandEvidence {
	return facts.CommandEvidence{File: file, Line: 1, Name: Presence}
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func oneOf(word, spaceSeparated string) bool {
	for candidate := range strings.FieldsSeq(spaceSeparated) {
		if candidate == word {
			return true
		}
	}
	return false
}

// nearest returns the first of the space-separated names in dir or a folder above it, or "".
func (s *Survey) nearest(dir, names string) string {
	for _, folder := range repopath.Upward(dir) {
		if file := s.tree.first(folder, names); file != "" {
			return file
		}
	}
	return ""
}
