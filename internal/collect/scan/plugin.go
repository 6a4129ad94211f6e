package scan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
)

// pluginRoots are the other harnesses' names for a plugin's folder.
var pluginRoots = strings.NewReplacer("${extensionPath}", "${CLAUDE_PLUGIN_ROOT}", "${PLUGIN_ROOT}", "${CLAUDE_PLUGIN_ROOT}",
	"${CURSOR_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_ROOT}", "${/}", "/")

// AddDefinition scans the commands of a plugin's hook or server, wherever its manifest has put them. text is that of the file.
func (s *Skill) AddDefinition(kind, name, file string, text []byte, definition any) {
	rec := newRecorder(file, max(len(text), 1<<16))
	if kind == facts.ComponentHook {
		rec.hookCommands(definition, rec.lineWith(text, `"hooks"`))
	} else {
		var server mcpServer
		line := rec.lineWith(text, `"`+name+`"`)
		encoded, _ := json.Marshal(definition)
		if json.Unmarshal(encoded, &server) != nil {
			rec.add(capOpaque, unparsed, line)
		}
		at := rec.onLine(line)
		at.claim(capOnLoad, kind+":"+name)
		at.requests(server.URL)
		if server.Command != "" {
			at.starts(append(strings.Fields(server.Command), server.Args...), input{})
		}
	}
	if s.reports == nil {
		s.reports = map[string]report{}
	}
	found := s.reports[file]
	found.observed = append(found.observed, rec.observations()...)
	s.reports[file] = found
}

func (r *recorder) hookCommands(config any, line int) {
	r.add(capOnLoad, "hooks", line)
	switch config := config.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(config)) {
			switch text, isText := config[key].(string); {
			case isText && (key == "command" || key == "bash"):
				r.runsOnLoad("hooks", pluginRoots.Replace(text), line)
			case isText && key == "url":
				r.onLine(line).requests(text)
			default:
				r.hookCommands(config[key], line)
			}
		}
	case []any:
		for _, inner := range config {
			r.hookCommands(inner, line)
		}
	}
}
