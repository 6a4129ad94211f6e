package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

const maxSettingsBytes = 16 << 20

// readSettings returns a harness's own settings file, or nil if there is none.
// One that cannot be read is a fault of that harness, since it may name more roots.
func (l *rootList) readSettings(path string) []byte {
	text, err := textfile.Read(path, maxSettingsBytes)
	if err != nil && !safefs.IsAbsent(err) {
		l.fault(path, safefs.Cause(err))
	}
	if err == nil && text == nil {
		return []byte{}
	}
	return text
}

func (l *rootList) fault(path string, cause error) {
	why := fmt.Sprintf("cannot be read (%v); repair it, or it is unknown what %s would load", cause, l.harness.Name)
	if fault := (unsearchedPlace{path, why}); !slices.Contains(l.faults[l.harness.Name], fault) {
		l.faults[l.harness.Name] = append(l.faults[l.harness.Name], fault)
	}
}

// subfolders lists a folder of plugins or extensions, in order. Links count as folders.
func (l *rootList) subfolders(folder string) (names []string) {
	entries, err := safefs.List(folder, maxNamesPerFolder)
	if err != nil && canEnter(folder) {
		l.fault(folder, safefs.Cause(err))
	}
	for _, entry := range entries {
		if !entry.Type.IsRegular() {
			names = append(names, entry.Name)
		}
	}
	slices.Sort(names)
	return names
}

func (l *rootList) readJSON(path string, into any) { l.parseJSON(path, l.readSettings(path), into) }

func (l *rootList) parseJSON(path string, text []byte, into any) {
	if err := decodeJSON(filepath.Base(path), text, into); err != nil {
		l.fault(path, err)
	}
}

// decodeJSON takes the comments and trailing commas that several harnesses allow, and a file with no value at all.
func decodeJSON(name string, text []byte, into any) error {
	if len(text) == 0 {
		return nil
	}
	if !json.Valid(text) {
		if err := CheckNesting(name, text); err != nil {
			return err
		}
		// hujson wants comments in UTF-8, and a last one ended.
		text = append(bytes.ToValidUTF8(text, []byte("\uFFFD")), '\n')
		if _, err := hujson.Parse(append(text, "{}"...)); err == nil {
			return nil
		}
		var err error
		if text, err = hujson.Standardize(text); err != nil {
			var line int
			_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
			return fmt.Errorf("%s:%d: not valid JSON: %w", name, line, errors.Unwrap(err))
		}
	}
	if err := json.Unmarshal(text, into); err != nil {
		return textfile.JSONError(name, text, err)
	}
	return nil
}

// CheckNesting refuses text that could exhaust the stack or the memory in hujson, whose parser has no bounds.
func CheckNesting(name string, text []byte) error {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{"))+bytes.Count(text, []byte(",")) > 100_000 {
		return fmt.Errorf("%s: past the limit of 100,000 brackets and commas", name)
	}
	return nil
}

// Setting reads a dotted key from a JSON or TOML file. One that cannot be read sets nothing, for the harness too.
func Setting(path, key string) (value any, set bool) {
	text, err := textfile.Read(path, maxSettingsBytes)
	if err != nil {
		return nil, false
	}
	if filepath.Ext(path) == ".toml" {
		_ = toml.Unmarshal(text, &value)
	} else {
		_ = decodeJSON(path, text, &value)
	}
	for part := range strings.SplitSeq(key, ".") {
		table, _ := value.(map[string]any)
		if value, set = table[part]; !set {
			return nil, false
		}
	}
	return value, true
}
