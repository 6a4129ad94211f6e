package redact

import (
	"encoding/json"
	"maps"
	"slices"
)

// Document is Find for a decoded JSON or YAML value that stands under the key name. It does not change value.
func Document(name string, value any) (clean any, kinds []string) {
	note := func(name string, value any) any {
		value, found := Document(name, value)
		kinds = append(kinds, found...)
		return value
	}
	switch value := value.(type) {
	case string:
		return Find(name, value)
	case json.Number:
		if kindOf(name) == kindPassword && isSecretField(name, string(value)) {
			return Mask, []string{kindPassword}
		}
	case []any:
		list, words := make([]any, len(value)), make([]string, len(value))
		for i, item := range value {
			list[i] = note(name, item)
			words[i], _ = list[i].(string)
		}
		if name == "args" || name == Command {
			words, found := Arguments(words)
			kinds = append(kinds, found...)
			for i, word := range words {
				if word != "" {
					list[i] = word
				}
			}
		}
		return list, kinds
	case map[string]any:
		object := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			inner := key
			if own, named := value["name"].(string); named && (key == "value" || key == "default") {
				inner = own
			} else if key == "value" || key == "default" {
				inner = name
			} else if certaintyOf(name) != never && certaintyOf(key) == never && key != Command && key != "description" {
				inner = "credentials"
			}
			cleanKey, found := Find("", key)
			object[cleanKey] = note(inner, value[key])
			kinds = append(kinds, found...)
		}
		return object, kinds
	}
	return value, nil
}
