package harness

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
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
	// EntryDigest is of the hooks and servers that a marketplace's entry sets up from outside the folder. It is empty if there are none.
	EntryDigest string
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
	layout, parsed := Layout{Agents: []string{"agents"}}, map[string]object{}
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
	type declaration struct {
		file     string
		manifest object
	}
	var declarations []declaration
	for _, file := range pack.PluginManifests {
		declarations = append(declarations, declaration{file, parse(file)})
	}
	entries := p.in.entries()
	for _, entry := range entries {
		declarations = append(declarations, declaration{"", entry})
	}
	declarations = slices.DeleteFunc(declarations, func(d declaration) bool { return d.manifest == nil })
	layout.EntryDigest = entryDigest(entries, files[pack.Catalogue])
	for _, d := range slices.Backward(declarations) {
		file, manifest := d.file, d.manifest
		layout.File, layout.Description, layout.License = file, cmp.Or(manifest.text("description"), layout.Description), cmp.Or(manifest.text("license"), layout.License)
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
					found := Definition{kind.kind, name, file, value}
					if file != "" || !slices.ContainsFunc(layout.Definitions, func(known Definition) bool { return reflect.DeepEqual(known, found) }) {
						layout.Definitions = append(layout.Definitions, found)
					}
				}
			}
		}
		named := slices.Clone(kind.usual)
		for _, d := range declarations {
			named = append(named, cleaned(d.manifest.texts(kind.key))...)
			for _, table := range d.manifest.objects(kind.key) {
				define(d.file, table)
			}
		}
		for _, file := range slices.Compact(slices.Sorted(slices.Values(named))) {
			define(file, parse(file))
		}
	}
	return layout
}

// entryDigest covers what the entries say of hooks and servers, unless the plugin's own catalogue, which its digest covers, says the same.
func entryDigest(entries []object, ownCatalogue []byte) string {
	var own object
	text, _ := textfile.Decode(ownCatalogue)
	_ = decodeJSON(pack.Catalogue, text, &own)
	covered := setUpBy(own.objects("plugins"))
	outside := slices.DeleteFunc(setUpBy(entries), func(line string) bool { return slices.Contains(covered, line) })
	if len(outside) == 0 {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(outside, "\n"))))
}

// setUpBy gives a line for each distinct set of hooks or servers in the entries, whatever its layout.
func setUpBy(entries []object) (lines []string) {
	for _, entry := range entries {
		for _, kind := range definitionKinds {
			var value any
			if json.Unmarshal(entry[kind.key], &value) == nil && value != nil {
				encoded, _ := json.Marshal(value)
				lines = append(lines, kind.key+" "+string(encoded))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}

func cleaned(paths []string) []string {
	for i := range paths {
		paths[i] = path.Clean(paths[i])
	}
	return paths
}
