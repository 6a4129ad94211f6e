package discover

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
)

// tomlFile is a TOML document that knows the line of each key. Keys are joined with dots.
type tomlFile struct {
	file   string
	values map[string]any
	lines  map[string]int
}

func (s *Survey) readTOML(file string) *tomlFile {
	text, ok := s.text(file)
	if !ok {
		return nil
	}
	document := &tomlFile{file: file, lines: map[string]int{}}
	if err := toml.Unmarshal([]byte(text), &document.values); err != nil {
		line := 0
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = decodeErr.Position()
		}
		s.problem(file, line, "is not valid TOML: "+strings.TrimPrefix(err.Error(), "toml: "))
		return nil
	}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table []string
	line, counted := 1, 0
	for parser.NextExpression() {
		expression := parser.Expression()
		var key []string
		if expression.Kind == unstable.KeyValue {
			key = slices.Clone(table)
		}
		for parts := expression.Key(); parts.Next(); {
			offset := int(parts.Node().Raw.Offset)
			line, counted = line+strings.Count(text[counted:offset], "\n"), offset
			key = append(key, string(parts.Node().Data))
			if dotted := strings.Join(key, "."); len(key) < maxDepth && document.lines[dotted] == 0 {
				document.lines[dotted] = line
			}
		}
		if expression.Kind != unstable.KeyValue {
			table = key
		}
	}
	return document
}

func (t *tomlFile) get(key string) any {
	var value any = t.values
	for part := range strings.SplitSeq(key, ".") {
		table, _ := value.(map[string]any)
		value = table[part]
	}
	return value
}

func (t *tomlFile) has(key string) bool { return t.get(key) != nil }

func (t *tomlFile) text(key string) string {
	text, _ := t.get(key).(string)
	return text
}

func (t *tomlFile) table(key string) map[string]any {
	table, _ := t.get(key).(map[string]any)
	return table
}

func (t *tomlFile) keys(key string) []string { return slices.Sorted(maps.Keys(t.table(key))) }

// texts returns a string, or the strings in a list.
func texts(value any) []string {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	var found []string
	for _, item := range items {
		if text, ok := item.(string); ok {
			found = append(found, text)
		}
	}
	return found
}

// evidence points at a key, or at the inline table that holds it.
func (t *tomlFile) evidence(key, text string) facts.CommandEvidence {
	located := key
	for t.lines[located] == 0 && strings.Contains(located, ".") {
		located = located[:strings.LastIndex(located, ".")]
	}
	return facts.CommandEvidence{File: t.file, Line: max(1, t.lines[located]), Name: key, Text: text}
}

// readTOMLManifest reads a component's manifest into manifests, or returns nil if the file makes no component.
// workspace is the folder above whose workspace table, in Cargo's and uv's form, lists the component.
func (s *Survey) readTOMLManifest(file, table string, manifests map[string]*tomlFile) (manifest *tomlFile, workspace string) {
	if !s.tree.has(file) {
		return nil, ""
	}
	dir := path.Dir(file)
	for _, folder := range repopath.Upward(path.Dir(dir)) {
		if root := manifests[folder]; root != nil && listsMember(folder, texts(root.get(table+".members")), dir) &&
			!listsMember(folder, texts(root.get(table+".exclude")), dir) {
			workspace = folder
			break
		}
	}
	if workspace != "" || !SetAside(dir) {
		manifests[dir] = s.readTOML(file)
	}
	return manifests[dir], workspace
}
