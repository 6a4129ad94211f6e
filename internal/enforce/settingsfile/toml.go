package settingsfile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
)

// tomlEditor changes single values and whole lines, at the places that the parser gives.
type tomlEditor struct{ path string }

type span struct{ start, end int }

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

// lines widens the span to whole lines.
func (s span) lines(text []byte) span {
	_, rest, _ := bytes.Cut(text[s.end:], []byte("\n"))
	return span{bytes.LastIndexByte(text[:s.start], '\n') + 1, len(text) - len(rest)}
}

func (s span) replace(text []byte, with string) []byte {
	return slices.Concat(text[:s.start], []byte(with), text[s.end:])
}

// tomlTable is a header with the pairs below it. The first of a file has no header.
type tomlTable struct {
	key    []string
	header span
	pairs  []tomlPair
}

// tomlPair has its whole key, from the top of the file.
type tomlPair struct {
	key          []string
	whole, value span
}

// outline lists the tables of a valid file.
func outline(text []byte) []tomlTable {
	tables := []tomlTable{{}}
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			table := &tables[len(tables)-1]
			table.pairs = append(table.pairs, pairsIn(node, table.key)...)
		} else {
			key, last := keyOf(node)
			tables = append(tables, tomlTable{key: key, header: last.lines(text)})
		}
	}
	return tables
}

func keyOf(node *unstable.Node) (key []string, last span) {
	for parts := node.Key(); parts.Next(); {
		key, last = append(key, string(parts.Node().Data)), spanOf(parts.Node())
	}
	return key, last
}

// pairsIn also looks into an inline table.
func pairsIn(node *unstable.Node, above []string) []tomlPair {
	key, _ := keyOf(node)
	pairs := []tomlPair{{slices.Concat(above, key), spanOf(node), spanOf(node.Value())}}
	for inner := node.Value().Children(); node.Value().Kind == unstable.InlineTable && inner.Next(); {
		pairs = append(pairs, pairsIn(inner.Node(), pairs[0].key)...)
	}
	return pairs
}

func findPair(tables []tomlTable, key []string) (tomlTable, tomlPair, bool) {
	for _, table := range tables {
		for _, pair := range table.pairs {
			if slices.Equal(pair.key, key) {
				return table, pair, true
			}
		}
	}
	return tomlTable{}, tomlPair{}, false
}

func (e tomlEditor) Decode(text []byte) (Values, error) {
	var whole map[string]any
	err := toml.Unmarshal(text, &whole)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("%s:%d: not valid TOML: %w", e.path, line, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: not valid TOML: %w", e.path, err)
	}
	return whole, nil
}

func (e tomlEditor) TurnOff(text []byte, setting switchspec.Setting) (after []byte, trace Trace, err error) {
	values, err := e.Decode(text)
	if err != nil {
		return nil, trace, err
	}
	tables, last := outline(text), len(setting.Key)-1
	tableKey, line := setting.Key[:last], dotted(setting.Key[last:])+" = "+literal(setting.Off)
	_, pair, found := findPair(tables, setting.Key)
	value, isBoolean := values.At(setting.Key).(bool)
	holder := slices.IndexFunc(tables, func(t tomlTable) bool { return slices.Equal(t.key, tableKey) })
	switch member, isTable := setting.Off.(map[string]any); {
	case isTable:
		tableKey = setting.Key
		lines := []string{"", "[[" + dotted(tableKey) + "]]"}
		for _, name := range slices.Sorted(maps.Keys(member)) {
			lines = append(lines, dotted([]string{name})+" = "+literal(member[name]))
		}
		after = insertLines(text, len(text), lines...)
	case found && isBoolean:
		after, trace.Was = pair.value.replace(text, literal(setting.Off)), fmt.Sprint(value)
	case holder >= 0:
		after = insertLines(text, tables[holder].header.end, line)
	default:
		after, trace.Made = insertLines(text, len(text), "", "["+dotted(tableKey)+"]", line), 1
	}
	if values, _ := e.Decode(after); !values.IsOff(setting) {
		return nil, trace, fmt.Errorf("%s: nothing can be added to %s as it is written; give it a header of its own, not braces or dotted keys", e.path, dotted(tableKey))
	}
	return after, trace, nil
}

func (e tomlEditor) TurnBack(text []byte, setting switchspec.Setting, trace Trace) ([]byte, error) {
	tables := outline(text)
	table, pair, found := findPair(tables, setting.Key)
	switch {
	case setting.Form != switchspec.Value:
		for _, table := range slices.Backward(tables) {
			if slices.Equal(table.key, setting.Key) && len(table.pairs) > 0 {
				alone := text[table.header.start:table.pairs[len(table.pairs)-1].whole.lines(text).end]
				if values, _ := e.Decode(alone); values.IsOff(setting) {
					return table.remove(text), nil
				}
			}
		}
	case found && trace.Was != "":
		return pair.value.replace(text, trace.Was), nil
	case found && trace.Made > 0 && len(table.pairs) == 1 && table.key != nil:
		return table.remove(text), nil
	case found && len(table.key) == len(pair.key)-1:
		return pair.whole.lines(text).replace(text, ""), nil
	}
	return nil, fmt.Errorf("%s: %s has been rewritten in another form; take skillvisa's entry out by hand", e.path, dotted(setting.Key))
}

// remove takes out the table's lines and one empty line before them. Lines of comments stay.
func (t tomlTable) remove(text []byte) []byte {
	for _, pair := range slices.Backward(t.pairs) {
		text = pair.whole.lines(text).replace(text, "")
	}
	gone := t.header
	if before := (span{gone.start - 1, gone.start - 1}); gone.start > 0 {
		if line := before.lines(text); len(bytes.TrimSpace(text[line.start:line.end])) == 0 {
			gone.start = line.start
		}
	}
	return gone.replace(text, "")
}

func insertLines(text []byte, at int, lines ...string) []byte {
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	if at > 0 && text[at-1] != '\n' {
		lines = append([]string{""}, lines...)
	}
	return span{at, at}.replace(text, strings.Join(lines, newline)+newline)
}

func dotted(key []string) string {
	parts, bare := slices.Clone(key), regexp.MustCompile(`^[\w-]+$`)
	for i, part := range parts {
		if !bare.MatchString(part) {
			parts[i] = literal(part)
		}
	}
	return strings.Join(parts, ".")
}
