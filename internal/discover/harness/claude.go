package harness

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// ClaudeManagedFolder is where an administrator puts Claude Code's settings.
func ClaudeManagedFolder() string {
	return workdir.SystemFolder("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`)
}

// ClaudeConfigFolder is the user's folder of Claude Code, or "" if there is no home folder.
func (m *Machine) ClaudeConfigFolder() string { return m.folderFrom("CLAUDE_CONFIG_DIR", ".claude") }

func claudeRoots(l *rootList) {
	config := l.ClaudeConfigFolder()
	if !isSet("CLAUDE_CODE_DISABLE_POLICY_SKILLS") {
		l.under(facts.TierManaged, "administrator", ClaudeManagedFolder(), ".claude", "skills")
	}
	l.under(facts.TierUser, "~/.claude/skills", config, "skills")
	l.project(".claude/skills", l.upTo(l.Repo)...)

	// Which of two commands with one id loads is not known, so they share a rank.
	commands := Root{Source: ".claude/commands", commands: true, rank: l.rank + 1}
	if managed := filepath.Join(ClaudeManagedFolder(), ".claude", "commands"); isThere(managed) {
		l.add(Root{Path: managed, Tier: facts.TierManaged, Source: "administrator", commands: true, rank: commands.rank})
	}
	if config != "" {
		l.add(Root{Path: filepath.Join(config, "commands"), Tier: facts.TierUser, Source: "~/.claude/commands", commands: true, rank: commands.rank})
	}
	for _, folder := range l.upTo(l.Repo) {
		l.projectRoot(commands, folder)
	}
	l.under(facts.TierUser, "account skills", config, "skills", "synced")
	if config != "" {
		claudePlugins(l, config)
	}
}

func claudePlugins(l *rootList, config string) {
	var installed struct{ Plugins object }
	var settings pluginSettings
	plugins := filepath.Join(config, "plugins")
	if os.Getenv("CLAUDE_CODE_PLUGIN_CACHE_DIR") != "" {
		plugins = l.folderFrom("CLAUDE_CODE_PLUGIN_CACHE_DIR", "")
	}
	record := filepath.Join(plugins, "installed_plugins.json")
	l.readJSON(record, &installed)
	if len(installed.Plugins) > 0 {
		// This file also knows the marketplaces that a project's settings added.
		readQuietly(filepath.Join(plugins, "known_marketplaces.json"), &settings.ExtraKnownMarketplaces)
		l.readJSON(filepath.Join(config, "settings.json"), &settings)
		for _, file := range []string{"settings.json", "settings.local.json"} {
			readQuietly(filepath.Join(cmp.Or(l.Project, l.Dir), ".claude", file), &struct{ EnabledPlugins *map[string]any }{&settings.EnabledPlugins})
		}
	}
	rank := l.rank + 1
	add := func(key string, p plugin) {
		name, _, _ := strings.Cut(key, "@")
		p = p.at(l.Abs(p.folder), claudeManifest)
		p.Name = cmp.Or(p.Name, name)
		l.addPlugin(p, Root{Source: "plugin " + key, Note: settings.note(key), prefix: p.Name + ":", rank: rank}, true)
		l.plugins = append(l.plugins, p)
	}
	for _, key := range slices.Sorted(maps.Keys(installed.Plugins)) {
		// A plugin from a local marketplace loads from there, not from its installed copy.
		name, marketplace, _ := strings.Cut(key, "@")
		local := settings.folder(marketplace)
		if p := listedPlugin(local, name, claudeCatalogue); p.folder != "" {
			add(key, p)
		}
		for _, install := range installed.Plugins.objects(key) {
			entry := install.object("entryDeclarations")
			declared := plugin{}.with(entry, record)
			if folder := install.text("installPath"); folder != "" {
				add(key, declared.at(folder))
			}
			if source := entry.text("relativeSource"); local != "" && source != "" {
				add(key, declared.at(filepath.Join(local, source)))
			}
		}
	}
	for _, seed := range filepath.SplitList(os.Getenv("CLAUDE_CODE_PLUGIN_SEED_DIR")) {
		l.eachCachedPlugin(l.Abs(seed), add)
	}
}

// folderPlugin reads a folder among Claude Code's skills that is a plugin too.
func folderPlugin(folder string) (plugin, bool) {
	if !isFile(filepath.Join(folder, claudeManifest)) {
		return plugin{}, false
	}
	return plugin{Name: filepath.Base(folder)}.at(folder, claudeManifest), true
}

func claudeNames(root *Root, e *entry) naming {
	if root.commands {
		return claudeCommandNames(root, e)
	}
	header := e.header()
	prefix, name := root.prefix, e.id()
	loads := e.depth() == 1 && (prefix != "" || !strings.EqualFold(e.rel, "synced"))
	switch top, _, _ := strings.Cut(e.rel, "/"); {
	case prefix != "" && e.depth() == 0:
		// A plugin's path leads to the skill itself.
		name, loads = cmp.Or(header.Name, name), true
	case prefix == "" && e.depth() > 1:
		if p, ok := folderPlugin(filepath.Join(root.Real, top)); ok {
			prefix, name, loads = p.Name+":", e.folderName(), true
		}
	}
	n := naming{id: prefix + name, loads: loads && e.exactName()}
	names := append([]string{header.Name}, header.OtherNames...)
	if prefix != "" {
		names = append(names, e.folderName())
	}
	for _, name := range names {
		if name != "" {
			n.aliases = append(n.aliases, name, prefix+name)
		}
	}
	return n
}

func claudeCommandNames(root *Root, e *entry) naming {
	if _, name, _ := strings.Cut(root.prefix, ":"); name != "" {
		return naming{id: root.prefix, aliases: []string{name}, loads: true}
	}
	id := strings.ReplaceAll(strings.TrimSuffix(e.id(), ".md"), "/", ":")
	n := naming{id: root.prefix + id, loads: true}
	if root.prefix != "" {
		n.aliases = []string{id}
	}
	// A SKILL.md among commands takes the name of its folder.
	if strings.EqualFold(e.folderName(), "SKILL.md") {
		folder := path.Dir(e.rel)
		if folder == "." {
			folder = filepath.Base(root.Path)
		}
		n.altIDs = []string{root.prefix + strings.ReplaceAll(folder, "/", ":")}
	}
	return n
}

// addFolderPlugins adds the commands of the plugins that lie among Claude Code's skills without being skills.
func (m *Machine) addFolderPlugins() {
	l := &rootList{Machine: m, harness: Claude}
	for _, holder := range m.Roots {
		if holder.Harness != Claude || !holder.Exists || holder.commands || holder.prefix != "" {
			continue
		}
		names, _ := safefs.List(holder.Real, maxNamesPerFolder)
		for _, name := range names {
			p, ok := folderPlugin(filepath.Join(holder.Real, name.Name))
			if !ok || probe(p.folder, "") != nil {
				continue
			}
			for _, root := range p.commandRoots(Root{Source: holder.Source, Tier: holder.Tier, demoted: holder.demoted, prefix: p.Name + ":", rank: onDemand}) {
				if !workdir.Within(workdir.Real(root.Path), holder.Real) {
					root.Tier, root.demoted = facts.TierExternal, true
				}
				l.add(root)
			}
		}
	}
}

// holdsPluginOf reports whether the claim's folder is also the plugin that an id such as kit:deploy belongs to.
// Whatever loads under that id, a command too, is then among the folder's files.
func (c *claim) holdsPluginOf(id string) bool {
	name, _, namespaced := strings.Cut(id, ":")
	if !namespaced || c.root.Harness != Claude || c.root.prefix != "" || c.entry.depth() != 1 {
		return false
	}
	p, ok := folderPlugin(c.entry.real)
	return ok && p.Name == name
}
