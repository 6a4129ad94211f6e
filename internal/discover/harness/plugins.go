package harness

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// plugin is a folder in the layout that several harnesses share, with what its manifest adds.
type plugin struct {
	folder string
	// inPlace is true for a folder of the user's choosing.
	inPlace                  bool
	Name, Version            string
	Skills, Commands, Agents []string
	named                    []namedCommand
	// entry is what its marketplace's catalogue says of it.
	entry object
	// onlyDeclared is true if Skills, unless empty, takes the place of the usual folder.
	onlyDeclared bool
	// spare are paths of skills that it declares where this harness does not look.
	spare []string
}

// namedCommand is a command that a manifest names itself. Its text is in source, or else in that manifest.
type namedCommand struct{ name, source, manifest string }

const (
	pluginManifest  = ".claude-plugin/plugin.json"
	pluginCatalogue = ".claude-plugin/marketplace.json"
)

// readQuietly is for files that a harness passes over when they are broken, so that they name no root.
func readQuietly(path string, into any) bool {
	text, err := textfile.Read(path, maxSettingsBytes)
	return err == nil && len(bytes.TrimSpace(text)) > 0 && decodeJSON(path, text, into) == nil
}

// with adds what an object in a file declares. Its name prevails.
func (p plugin) with(declared object, file string) plugin {
	p.Name, p.Version = cmp.Or(declared.text("name"), p.Name), cmp.Or(declared.text("version"), p.Version)
	p.Skills = slices.Concat(p.Skills, declared.texts("skills"))
	p.Commands = slices.Concat(p.Commands, declared.texts("commands"))
	p.Agents = slices.Concat(p.Agents, declared.texts("agents"))
	commands := declared.object("commands")
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		p.named = append(slices.Clip(p.named), namedCommand{name, commands.object(name).text("source"), file})
	}
	return p
}

// listedAs adds a catalogue's entry. One for the marketplace's own folder, which plugins can share, names all its skills.
func (p plugin) listedAs(entry object, source, file string) plugin {
	p = p.with(entry, file)
	p.entry, p.onlyDeclared = entry, source != "" && filepath.Clean(source) == "."
	return p
}

// at places the plugin in a folder, and adds what the first of the manifests there says.
func (p plugin) at(folder string, manifests ...string) plugin {
	p.folder = folder
	for _, name := range manifests {
		var declared object
		if file := filepath.Join(folder, name); readQuietly(file, &declared) {
			return p.with(declared, file)
		}
	}
	return p
}

// paths lists the usual folder and the declared ones.
func (p plugin) paths(usual string, declared []string) (paths []string) {
	for _, path := range append([]string{usual}, declared...) {
		if filepath.IsLocal(filepath.FromSlash(path)) {
			paths = append(paths, filepath.Join(p.folder, path))
		}
	}
	return paths
}

// addPlugin adds a plugin's skills, and its commands if the harness loads those, as roots like the one given.
func (l *rootList) addPlugin(p plugin, root Root, commands bool) {
	root.Tier = facts.TierExternal
	skills, spare := p.paths("skills", p.Skills), p.paths("", p.spare)
	if p.onlyDeclared && len(skills) > 1 {
		skills, spare = skills[1:], append(spare, skills[0])
	}
	if isFile(filepath.Join(p.folder, "SKILL.md")) {
		skills = append(skills, p.folder)
	}
	for _, root.Path = range skills {
		// Most plugins lack one folder or the other, and listing those would only hide the rest.
		if isThere(root.Path) {
			l.addPluginRoot(root, p.folder)
		}
	}
	for _, path := range spare {
		if isThere(path) && !slices.Contains(skills, path) {
			passed := root
			passed.Path, passed.spare, passed.Note = path, true, "the plugin names other skills"
			l.addPluginRoot(passed, p.folder)
		}
	}
	if commands {
		for _, root := range p.commandRoots(root) {
			l.addPluginRoot(root, p.folder)
		}
	}
}

// commandRoots lists the plugin's commands as roots like the one given. A named command's prefix is its whole id.
func (p plugin) commandRoots(root Root) (roots []Root) {
	root.commands = true
	for _, root.Path = range p.paths("commands", p.Commands) {
		roots = append(roots, root)
	}
	prefix := root.prefix
	for _, command := range p.named {
		root.Path, root.prefix = filepath.Join(p.folder, command.source), prefix+command.name
		if !filepath.IsLocal(filepath.FromSlash(command.source)) || !isFile(root.Path) {
			root.Path = command.manifest
		}
		roots = append(roots, root)
	}
	return slices.DeleteFunc(roots, func(root Root) bool { return !isThere(root.Path) })
}

// pluginSettings is what a harness's settings say of plugins.
type pluginSettings struct {
	EnabledPlugins         map[string]any
	ExtraKnownMarketplaces map[string]struct {
		Source struct{ Source, Path string }
	}
}

// folder is where a marketplace that is read in place lies, or "".
func (s pluginSettings) folder(marketplace string) string {
	if source := s.ExtraKnownMarketplaces[marketplace].Source; source.Source == "directory" {
		return source.Path
	}
	return ""
}

// overlay lets the project's settings for Claude Code say which plugins are on.
func (s *pluginSettings) overlay(where workdir.Place) {
	for _, file := range []string{"settings.json", "settings.local.json"} {
		readQuietly(filepath.Join(cmp.Or(where.Project, where.Dir), ".claude", file), &struct{ EnabledPlugins *map[string]any }{&s.EnabledPlugins})
	}
}

// note marks the roots of a disabled plugin as not reached. They are still audited, and judged if a harness asks.
func (s pluginSettings) note(key string) string {
	return disabledNote(s.EnabledPlugins[key] != false)
}

func disabledNote(enabled bool) string {
	if enabled {
		return ""
	}
	return "the plugin is disabled"
}

// listedPlugin finds a plugin in the catalogue of a local marketplace. Its folder is empty if it is not there.
func listedPlugin(marketplace, name string, catalogues ...string) plugin {
	for _, file := range catalogues {
		var catalogue object
		if file = filepath.Join(marketplace, file); marketplace == "" || !readQuietly(file, &catalogue) {
			continue
		}
		for _, listed := range catalogue.objects("plugins") {
			if source := listed.text("source"); listed.text("name") == name && source != "" {
				return plugin{folder: filepath.Join(marketplace, source), inPlace: true}.listedAs(listed, source, file)
			}
		}
	}
	return plugin{}
}

// eachCachedPlugin visits every version in a cache, which is laid out by marketplace, plugin and version.
func (l *rootList) eachCachedPlugin(plugins string, visit func(key string, p plugin)) {
	cache := filepath.Join(plugins, "cache")
	l.store(cache)
	for _, marketplace := range l.subfolders(cache) {
		for _, name := range l.subfolders(filepath.Join(cache, marketplace)) {
			for _, version := range l.subfolders(filepath.Join(cache, marketplace, name)) {
				visit(name+"@"+marketplace, plugin{Name: name, Version: version, folder: filepath.Join(cache, marketplace, name, version)})
			}
		}
	}
}
