package harness

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
)

// Definition is a hook or a server, as a plugin's JSON defines it.
type Definition struct {
	// File is empty for a definition in the marketplace's entry.
	Kind, Name, File string
	Value            any
}

// Layout is what a plugin's manifests say, to any harness, of its parts other than skills and commands.
type Layout struct {
	// File is the first manifest. It is empty if there is none.
	File, Description, License string
	Definitions                []Definition
	// Agents are files or folders, and Context files that go before the model at the start.
	Agents, Context []string
	// Broken are the files that a harness would read, and that are not JSON objects.
	Broken []string
}

var definitionKinds = []struct {
	kind, key string
	usual     []string
}{
	{facts.ComponentHook, "hooks", []string{"hooks/hooks.json", "hooks.json"}},
	{facts.ComponentMCPServer, "mcpServers", []string{".mcp.json", "mcp.json", ".github/mcp.json"}},
	{facts.ComponentLSPServer, "lspServers", []string{".lsp.json", "lsp.json", ".github/lsp.json"}},
}

// Layout reads the plugin's manifests among its JSON files, which are given by path so that they are the bytes that were hashed.
func (p *Plugin) Layout(files map[string][]byte) Layout {
	layout, parsed := Layout{Agents: []string{"agents"}}, map[string]object{"": p.in.entry}
	parse := func(file string) object {
		if content, there := files[file]; there && parsed[file] == nil {
			var value object
			if text, _ := textfile.Decode(content); decodeJSON(file, text, &value) != nil && !slices.Contains(layout.Broken, file) {
				layout.Broken = append(layout.Broken, file)
			}
			parsed[file] = value
		}
		return parsed[file]
	}
	manifests := slices.DeleteFunc(append(slices.Clone(pack.PluginManifests), ""), func(file string) bool { return parse(file) == nil })
	for _, file := range slices.Backward(manifests) {
		manifest := parsed[file]
		layout.File, layout.Description, layout.License = file, manifest.text("description"), manifest.text("license")
		layout.Agents = append(layout.Agents, cleaned(manifest.texts("agents"))...)
		if layout.Context = append(layout.Context, cleaned(manifest.texts("contextFileName"))...); file == "gemini-extension.json" && manifest["contextFileName"] == nil {
			layout.Context = append(layout.Context, "GEMINI.md")
		}
	}
	for _, kind := range definitionKinds {
		define := func(file string, table object) {
			if inner := table.object(kind.key); inner != nil {
				table = inner
			}
			for _, name := range slices.Sorted(maps.Keys(table)) {
				var value any
				if raw := table[name]; strings.ContainsAny(string(raw[:min(len(raw), 1)]), "{[") && json.Unmarshal(raw, &value) == nil {
					layout.Definitions = append(layout.Definitions, Definition{kind.kind, name, file, value})
				}
			}
		}
		named := slices.Clone(kind.usual)
		for _, file := range manifests {
			named = append(named, cleaned(parsed[file].texts(kind.key))...)
			for _, table := range parsed[file].objects(kind.key) {
				define(file, table)
			}
		}
		for _, file := range slices.Compact(slices.Sorted(slices.Values(named))) {
			define(file, parse(file))
		}
	}
	return layout
}

func cleaned(paths []string) []string {
	for i := range paths {
		paths[i] = path.Clean(paths[i])
	}
	return paths
}
