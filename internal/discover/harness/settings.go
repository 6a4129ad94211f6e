package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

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
	why := fmt.Sprintf("cannot be read (%v); repair it, or it is unknown what %s would load", cause, l.harness)
	if fault := (gap{path, why}); !slices.Contains(l.faults[l.harness], fault) {
		l.faults[l.harness] = append(l.faults[l.harness], fault)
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
	if text = withoutComments(text); len(bytes.TrimSpace(text)) == 0 {
		return
	}
	if err := json.Unmarshal(text, into); err != nil {
		l.fault(path, textfile.JSONError(filepath.Base(path), text, err))
	}
}

// withoutComments blanks the comments and trailing commas that several harnesses allow in JSON. Lines keep their numbers.
func withoutComments(text []byte) []byte {
	blank := func(from, to int) {
		for ; from < min(to, len(text)); from++ {
			if text[from] != '\n' {
				text[from] = ' '
			}
		}
	}
	comma := -1
	for i := 0; i < len(text); i++ {
		start, next := i, byte(0)
		if i+1 < len(text) {
			next = text[i+1]
		}
		switch c := text[i]; {
		case c == '/' && next == '/':
			for i < len(text) && text[i] != '\n' {
				i++
			}
			blank(start, i)
		case c == '/' && next == '*':
			for i += 3; i < len(text) && (text[i-1] != '*' || text[i] != '/'); {
				i++
			}
			blank(start, i+1)
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			comma = -1
		case c == ',':
			comma = i
		case c > ' ':
			if comma >= 0 && (c == '}' || c == ']') {
				text[comma] = ' '
			}
			comma = -1
		}
	}
	return text
}
