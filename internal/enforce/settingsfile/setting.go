package settingsfile

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
)

// Editor turns settings off in the text of one file, and back.
type Editor interface {
	Decode(text []byte) (Values, error)
	// TurnOff adds a setting that is not yet off.
	TurnOff(text []byte, setting switchspec.Setting) ([]byte, Trace, error)
	// TurnBack takes out a setting that TurnOff added, whatever else has changed since.
	TurnBack(text []byte, setting switchspec.Setting, trace Trace) ([]byte, error)
}

// Trace is what TurnOff did beside adding the setting.
type Trace struct {
	// Was is the value that it replaced, as it was written.
	Was string `json:"was,omitempty"`
	// Made counts the objects, tables and lists that it made to hold the setting.
	Made int `json:"made,omitempty"`
}

// EditorFor goes by the file's name. comments says whether the harness accepts them in JSON.
func EditorFor(path string, comments bool) Editor {
	if filepath.Ext(path) == ".toml" {
		return tomlEditor{path}
	}
	return jsonEditor{path, comments}
}

// Values is all that a file sets.
type Values map[string]any

// At returns the key's value, or nil if it has none.
func (v Values) At(key []string) any {
	var value any = map[string]any(v)
	for _, name := range key {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

// IsOff reports whether the setting is off.
func (v Values) IsOff(setting switchspec.Setting) bool {
	value := v.At(setting.Key)
	list, _ := value.([]any)
	switch setting.Form {
	case switchspec.Member:
		return v.Holds(setting)
	case switchspec.Last:
		return len(list) > 0 && reflect.DeepEqual(list[len(list)-1], setting.Off)
	}
	return reflect.DeepEqual(value, setting.Off)
}

// Holds is IsOff, but also true for a rule in a list that a later one has beaten.
func (v Values) Holds(setting switchspec.Setting) bool {
	if setting.Form == switchspec.Value {
		return v.IsOff(setting)
	}
	list, _ := v.At(setting.Key).([]any)
	return slices.ContainsFunc(list, func(item any) bool { return reflect.DeepEqual(item, setting.Off) })
}

// literal writes a boolean or a text as both JSON and TOML read it.
func literal(value any) string {
	text, _ := json.Marshal(value)
	return string(bytes.ReplaceAll(text, []byte{0x7f}, []byte(`\u007f`)))
}
