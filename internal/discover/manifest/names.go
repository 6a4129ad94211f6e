package manifest

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

// noteNames records what harnesses' own readers could take for the name in frontmatter.
func (p *Parsed) noteNames(text []byte) {
	if bytes.IndexByte(text, '\n') < 0 {
		text = textfile.UnixLines(text)
	}
	// Gemini CLI reads by lines whenever its YAML parser fails, which ours need not.
	for line := range bytes.Lines(text) {
		if key, value, ok := strings.Cut(string(line), ":"); ok && strings.EqualFold(strings.TrimFunc(key, IsSpace), "name") {
			value = strings.TrimFunc(value, IsSpace)
			if len(value) > 1 && value[0] == value[len(value)-1] && (value[0] == '"' || value[0] == '\'') {
				value = value[1 : len(value)-1]
			}
			p.names = append(p.names, value)
		}
	}
	// Some end the frontmatter at any three dashes, and some at any that start a line.
	for _, end := range []string{"---", "\n---"} {
		if before, _, found := bytes.Cut(text, []byte(end)); found {
			early := &Parsed{}
			if top := early.parseYAML(textfile.UnixLines(before), 0); WithinBounds(top) {
				p.names = append(p.names, scriptText(child(top, "name")))
			}
		}
	}
}

// mayName is a quick test that every line which gives a name passes.
func mayName(line []byte) bool {
	line = bytes.TrimLeftFunc(line, IsSpace)
	return len(line) >= len("name") && bytes.EqualFold(line[:len("name")], []byte("name"))
}

// IsSpace is white space as JavaScript trims it, which is what most harnesses do to a name.
func IsSpace(r rune) bool {
	return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r)
}

// scriptText is a value as JavaScript turns it into text, so that [x] names x and 0x10 names 16.
func scriptText(node *yaml.Node) string {
	var value any
	switch node = resolve(node); {
	case node.Kind == yaml.MappingNode:
		return "[object Object]"
	case node.Kind == yaml.SequenceNode:
		items := make([]string, len(node.Content))
		for i, item := range node.Content {
			items[i] = scriptText(item)
		}
		return strings.Join(items, ",")
	case node.Tag == "!!str" || node.Decode(&value) != nil:
	default:
		switch value := value.(type) {
		case int:
			return strconv.Itoa(value)
		case float64:
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	return strings.TrimSpace(scalarText(node))
}
