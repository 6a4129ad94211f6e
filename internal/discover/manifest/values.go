package manifest

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// Bounds on a manifest with its aliases expanded.
const (
	maxExpandedNodes = 200_000
	maxExpandedBytes = 4 << 20
	maxNesting       = 64
)

type expansion struct{ nodes, bytes int }

// WithinBounds reports whether node, with its aliases expanded, is safe to walk.
func WithinBounds(node *yaml.Node) bool { return new(expansion).fits(node, 0) }

func (e *expansion) fits(node *yaml.Node, depth int) bool {
	e.nodes++
	e.bytes += len(node.Value)
	if e.nodes > maxExpandedNodes || e.bytes > maxExpandedBytes || depth > maxNesting {
		return false
	}
	if node.Alias != nil {
		return e.fits(node.Alias, depth+1)
	}
	for _, child := range node.Content {
		if !e.fits(child, depth+1) {
			return false
		}
	}
	return true
}

type field struct {
	key   string
	line  int
	value *yaml.Node
}

// items lets one value stand for a list of one.
func (f field) items() []*yaml.Node {
	if f.value.Kind == yaml.SequenceNode {
		return f.value.Content
	}
	return []*yaml.Node{f.value}
}

func resolve(node *yaml.Node) *yaml.Node {
	for node.Alias != nil {
		node = node.Alias
	}
	return node
}

// fields lists a mapping's keys in order, repeats included, and then those that << merges in.
func fields(mapping *yaml.Node) []field {
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	var own, merged []field
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := resolve(mapping.Content[i]), resolve(mapping.Content[i+1])
		if key.Tag != "!!merge" {
			own = append(own, field{key.Value, key.Line, value})
			continue
		}
		merged = append(merged, fields(value)...)
		if value.Kind == yaml.SequenceNode {
			for _, item := range value.Content {
				merged = append(merged, fields(resolve(item))...)
			}
		}
	}
	if len(merged) == 0 {
		return own
	}
	seen := map[string]bool{}
	for _, f := range own {
		seen[f.key] = true
	}
	for _, f := range merged {
		if !seen[f.key] {
			seen[f.key] = true
			own = append(own, f)
		}
	}
	return own
}

func child(mapping *yaml.Node, key string) *yaml.Node {
	for _, f := range fields(mapping) {
		if f.key == key {
			return f.value
		}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
}

// scalarText is a scalar as it was written, so that 1.10 stays 1.10.
func scalarText(node *yaml.Node) string {
	if node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return ""
	}
	return node.Value
}

// isTrue reads YAML 1.1's booleans, as Skillware does.
func isTrue(node *yaml.Node) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(scalarText(node)))
}

// JSONValue converts a node to JSON's types. A number that isNumber rejects stays text.
func JSONValue(node *yaml.Node, isNumber func(string) bool) any {
	switch node = resolve(node); {
	case node.Kind == yaml.MappingNode:
		object := map[string]any{}
		for _, f := range fields(node) {
			if _, repeated := object[f.key]; !repeated {
				object[f.key] = JSONValue(f.value, isNumber)
			}
		}
		return object
	case node.Kind == yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = JSONValue(item, isNumber)
		}
		return list
	case node.Tag == "!!null":
		return nil
	case node.Tag == "!!bool":
		return isTrue(node)
	case (node.Tag == "!!int" || node.Tag == "!!float") && isNumber(node.Value):
		return json.Number(node.Value)
	}
	return node.Value
}

// jsonValue keeps as text a number that would not print as it was written, such as the version 1.10.
func jsonValue(node *yaml.Node) any {
	return JSONValue(node, func(text string) bool {
		number, err := strconv.ParseFloat(text, 64)
		return err == nil && strconv.FormatFloat(number, 'f', -1, 64) == text && json.Valid([]byte(text))
	})
}
