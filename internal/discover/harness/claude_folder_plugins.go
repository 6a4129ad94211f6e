package harness

import (
	"path/filepath"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// folderPlugin reads a folder among Claude Code's skills that is a plugin too.
func folderPlugin(folder string) (plugin, bool) {
	if !isFile(filepath.Join(folder, pluginManifest)) {
		return plugin{}, false
	}
	return plugin{Name: filepath.Base(folder)}.at(folder, pluginManifest), true
}

func holdsFolderPlugins(root *Root) bool {
	return root.Harness == "claude" && root.Exists && !root.commands && root.prefix == ""
}

// eachFolderPlugin visits the plugins that lie among Claude Code's skills.
func (m *Machine) eachFolderPlugin(visit func(holder *Root, p plugin)) {
	for _, holder := range m.Roots {
		if !holdsFolderPlugins(holder) || !m.inScope(holder) {
			continue
		}
		names, _ := safefs.List(holder.Real, maxNamesPerFolder)
		for _, name := range names {
			if p, ok := folderPlugin(filepath.Join(holder.Real, name.Name)); ok {
				visit(holder, p)
			}
		}
	}
}

// claudeFolderPlugins adds the commands of the plugins that lie among Claude Code's skills without being skills.
func claudeFolderPlugins(l *rootList) {
	l.eachFolderPlugin(func(holder *Root, p plugin) {
		if probe(p.folder, "") != nil {
			return
		}
		for _, root := range p.commandRoots(Root{Source: holder.Source, Tier: holder.Tier, demoted: holder.demoted, prefix: p.Name + ":", rank: onDemand}) {
			if !workdir.Within(workdir.Real(root.Path), holder.Real) {
				root.Tier, root.demoted = facts.TierExternal, true
			}
			l.add(root)
		}
	})
}

func (m *Machine) folderPlugins() (found []*installed) {
	m.eachFolderPlugin(func(holder *Root, p plugin) { found = append(found, m.installFolder(holder, p)) })
	return found
}

// folderPluginOf returns the plugin among Claude Code's skills that holds a skill, or nil.
func (m *Machine) folderPluginOf(skill *Skill) *installed {
	for _, holder := range m.Roots {
		if !holdsFolderPlugins(holder) {
			continue
		}
		way := skill.ways[holder.Real]
		if workdir.Within(skill.Path, holder.Real) {
			way = relative(skill.Path, holder.Real)
		}
		if top, _, _ := strings.Cut(way, "/"); top != "" {
			if p, ok := folderPlugin(filepath.Join(holder.Real, top)); ok {
				return m.installFolder(holder, p)
			}
		}
	}
	return nil
}

func (m *Machine) installFolder(holder *Root, p plugin) *installed {
	l, key := m.aside(holder.harness), p.Name+"@skills-dir"
	p.inPlace = true
	in := l.install(p, func() Plugin {
		var settings pluginSettings
		readQuietly(filepath.Join(claudeHome.at(m.Place), "settings.json"), &settings)
		settings.overlay(m.Place)
		settings.withoutSwitches(l)
		return Plugin{ID: key, Name: p.Name, Version: p.Version, Enabled: settings.note(key) == "", AmongSkills: true}
	}, func() Fetched { return Fetched{} })
	l.addPlugin(p, Root{Source: holder.Source, prefix: p.Name + ":", plugin: in}, probe(p.folder, "") == nil)
	return in
}

// claudeHoldsPlugin reports whether the claim's folder is also the plugin that an id such as kit:deploy belongs to.
// Whatever loads under that id, a command too, is then among the folder's files.
func claudeHoldsPlugin(c *claim, id string) bool {
	name, _, namespaced := strings.Cut(id, ":")
	if !namespaced || c.root.prefix != "" || c.entry.depth() != 1 {
		return false
	}
	p, ok := folderPlugin(c.entry.real)
	return ok && p.Name == name
}
