package manifest

import (
	"errors"
	"strings"

	"gopkg.in/yaml.v3"
)

// maxRepairDepth bounds how often the same text is parsed again.
const maxRepairDepth = 3

// With a byte-order mark at the start of its buffer, the parser drops the first letter of each line. So it gets a noncharacter instead.
const byteOrderMark, markStandIn = "\ufeff", "\ufdd0"

// parseYAML returns the top-level mapping of text, with line numbers moved down by offset.
func (p *Parsed) parseYAML(text []byte, offset int) *yaml.Node {
	top, err := parseNode(string(text), offset)
	if err != nil {
		before := len(p.Problems)
		top = p.repair(strings.Split(string(text), "\n"), offset, 0)
		if len(p.Problems) == before {
			p.unreadable(offset+1, err)
		}
	}
	if top.Kind != yaml.MappingNode && top.Tag != "!!null" {
		p.problem(codeUnreadable, offset+1, "is not a map of keys to values; write lines such as name: example")
		return &yaml.Node{Kind: yaml.MappingNode}
	}
	return top
}

func parseNode(text string, offset int) (*yaml.Node, error) {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, errors.New("a stray byte-order mark") // The parser would take the rest for UTF-16.
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(strings.TrimLeft(text, byteOrderMark), byteOrderMark, markStandIn)), &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, nil
	}
	restore(document.Content[0], offset)
	return document.Content[0], nil
}

// restore gives a node the lines and the text that it has in the file.
func restore(node *yaml.Node, lines int) {
	node.Line += lines
	node.Value = strings.ReplaceAll(node.Value, markStandIn, byteOrderMark)
	for _, child := range node.Content {
		restore(child, lines)
	}
}

func (p *Parsed) unreadable(line int, err error) {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, rest, ok := strings.Cut(cause, ": "); ok && strings.HasPrefix(cause, "line ") {
		cause = rest
	}
	if strings.HasPrefix(cause, "unknown anchor") {
		cause = "a value starts with *, and names no anchor" // The parser quotes the value, which may be a password.
	}
	p.problem(codeUnreadable, line, "is not valid YAML (%s); correct the syntax", cause)
}

// repair parses each key of a broken mapping apart, so that one bad value does not lose the others.
func (p *Parsed) repair(lines []string, offset, depth int) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode, Line: offset + 1}
	for start := 0; start < len(lines); {
		end := start + 1
		for end < len(lines) && !startsKey(lines[end]) {
			end++
		}
		mapping.Content = append(mapping.Content, p.repairKey(lines[start:end], offset+start, depth)...)
		start = end
	}
	return mapping
}

func startsKey(line string) bool {
	return line != "" && !strings.ContainsAny(line[:1], " \t#-]}") && strings.Contains(line, ":")
}

func (p *Parsed) repairKey(lines []string, offset, depth int) []*yaml.Node {
	node, err := parseNode(strings.Join(lines, "\n"), offset)
	if err == nil {
		if node.Kind == yaml.MappingNode {
			return node.Content
		}
		return nil
	}
	if strings.Contains(err.Error(), "exceeded max depth") {
		p.problem(codeLimit, offset+1, "is past the limit of 64 levels for a manifest")
		return nil
	}
	key, value, _ := strings.Cut(lines[0], ":")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	scalar := func(text string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Line: offset + 1}
	}
	switch {
	case key == "" || !startsKey(lines[0]):
	case value == "" && depth < maxRepairDepth && len(lines) > 1 && startsKey(strings.TrimLeft(lines[1], " ")):
		before := len(p.Problems)
		nested := p.repair(dedent(lines[1:]), offset+1, depth+1)
		if len(p.Problems) > before {
			return []*yaml.Node{scalar(key), nested}
		}
	case isProse(value):
		for _, line := range lines[1:] {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				value += " " + line
			}
			if len(value) > 1<<16 {
				break
			}
		}
		code := codeRepaired
		if p.Manifest.Format == Skillware {
			// Skillware's loader repairs nothing.
			code = codeUnreadable
		}
		p.problem(code, offset+1, "has a value for %q that is not valid YAML and was read as plain text; put it in quotes", key)
		return []*yaml.Node{scalar(key), scalar(value)}
	}
	p.unreadable(offset+1, err)
	return nil
}

// isProse tells text that lacks quotes from a list, map or string that was left open.
func isProse(value string) bool {
	if value == "" || value[0] == '|' || value[0] == '>' {
		return false
	}
	closer, opens := map[byte]byte{'[': ']', '{': '}', '"': '"', '\'': '\''}[value[0]]
	if !opens {
		return true
	}
	end := strings.IndexByte(value[1:], closer)
	return end >= 0 && end < len(value)-2
}

func dedent(lines []string) []string {
	indent := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " "))]
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = strings.TrimPrefix(line, indent)
	}
	return out
}
