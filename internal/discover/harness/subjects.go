package harness

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
)

// Contents is what discovery knows of the inside of a plugin.
type Contents struct {
	// Members are the skills, commands and workflows that a harness takes from it.
	Members []*Skill
	// PassedOver are the real folders of the skills in it that no harness takes, as when several plugins share a folder.
	PassedOver []string
}

// Subject describes a plugin as a thing to judge.
func (m *Machine) Subject(p *Plugin) *Skill {
	same := slices.DeleteFunc(slices.Clone(m.installed), func(in *installed) bool {
		return !m.covers(in) || in.real() != p.Path || in.describe().ID != p.ID
	})
	if len(same) == 0 {
		same = []*installed{p.in}
	}
	subject := &Skill{Path: p.Path, ID: p.ID, Aliases: []string{p.Name}, Plugin: p, Contents: &Contents{}}
	var roots []*Root
	for _, in := range same {
		roots = append(roots, in.roots...)
		reach := facts.Harness{Name: in.harness.Name, ID: p.ID, Active: in.describe().Enabled}
		if !in.checkout && !slices.Contains(subject.Harnesses, reach) {
			subject.Harnesses = append(subject.Harnesses, reach)
		}
		if reach.Active && !subject.Plugin.Enabled {
			subject.Plugin = in.describe()
		}
	}
	m.locatePlugin(subject, p.in)

	// The plugin may be another harness's than the one that was asked about.
	every := *m
	every.only = Named("")
	s := every.newSurvey()
	s.lookup = true
	s.search(roots)
	s.claims = slices.DeleteFunc(s.claims, func(c *claim) bool { return c.entry.belowSkill && !c.loads })
	held := map[*Skill]bool{}
	for _, c := range s.claims {
		held[c.skill] = held[c.skill] || !c.root.spare
		c.describe()
	}
	for _, skill := range sorted(slices.Collect(maps.Keys(held))) {
		if skill.Plugin = subject.Plugin; held[skill] {
			subject.Contents.Members = append(subject.Contents.Members, skill)
		} else {
			subject.Contents.PassedOver = append(subject.Contents.PassedOver, skill.Path)
		}
	}
	return subject
}

func (m *Machine) covers(in *installed) bool { return m.only.Name == "" || in.harness == m.only }

func (m *Machine) locatePlugin(subject *Skill, in *installed) {
	own := &Root{Harness: in.harness.Name, Real: subject.Path, Source: "plugin " + subject.ID, Tier: facts.TierExternal}
	if in.checkout && subject.Path == m.Project {
		own.Tier = facts.TierProject
	}
	root := m.forPlugins(cmp.Or(m.bestRoot(subject.Path), own), subject.Path)
	subject.Tier = root.Tier
	if root.movable && m.ProjectControls(subject.Path) {
		subject.Tier = facts.TierProject
	}
	subject.Root = facts.Root{Path: root.Real, Source: root.Source, Layout: "flat", InProject: m.InProject(subject.Path)}
	if in.checkout && root.Real == subject.Path && root.Tier == facts.TierExternal {
		subject.Root.Path, subject.Root.Source, subject.Root.Layout = "", "", "path"
	}
}

// subjects describes each of the plugins that wanted accepts, once.
func (m *Machine) subjects(among []*installed, wanted func(*Plugin) bool) (found []*Skill) {
	seen := map[[2]string]bool{}
	for _, in := range among {
		if !in.checkout && !m.covers(in) || !isThere(in.real()) {
			continue
		}
		if p := in.describe(); wanted(p) && !seen[[2]string{p.ID, p.Path}] {
			seen[[2]string{p.ID, p.Path}] = true
			found = append(found, m.Subject(p))
		}
	}
	return found
}

// allPlugins adds to the installed plugins those that lie among skills.
func (m *Machine) allPlugins() []*installed {
	return slices.Concat(m.installed, m.folderPlugins())
}

// ResolvePlugin returns each installed copy of the plugin with an id. There is at least one, or the error is ErrNotFound.
func (m *Machine) ResolvePlugin(id string) ([]*Skill, error) {
	if found := m.subjects(m.allPlugins(), func(p *Plugin) bool { return p.ID == id }); len(found) > 0 {
		return sorted(found), nil
	}
	return nil, fmt.Errorf("%w for %q", ErrNotFound, id)
}

// pluginsAt returns the plugins whose folder is a real path: the installed ones, or else those of a checkout.
func (m *Machine) pluginsAt(folder string) []*Skill {
	here := func(p *Plugin) bool { return p.Path == folder }
	if found := m.subjects(m.allPlugins(), here); len(found) > 0 {
		return found
	}
	// An agent can read and run what another harness has installed.
	every := *m
	every.only = Named("")
	if found := every.subjects(m.installed, here); len(found) > 0 {
		return found
	}
	return m.subjects(m.checkouts(folder), here)
}

// withPluginsBelow adds to the skills found below a real folder the plugins there, and gives the skills of a checkout their plugin.
func (m *Machine) withPluginsBelow(folder string, skills []*Skill) []*Skill {
	below := func(p *Plugin) bool { return workdir.Within(p.Path, folder) }
	found := m.subjects(m.allPlugins(), below)
	folders := map[string]bool{folder: true}
	for _, skill := range skills {
		for dir := filepath.Dir(skill.Path); skill.Plugin == nil && workdir.Within(dir, folder) && !folders[dir]; dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	byPath := map[string]*Skill{}
	for _, skill := range skills {
		byPath[skill.Path] = skill
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		isNew := func(p *Plugin) bool {
			// A skill with a manifest at its top is whole by itself.
			return below(p) && byPath[p.Path] == nil && !slices.ContainsFunc(found, func(known *Skill) bool {
				return known.Path == p.Path && (known.Plugin.Name == p.Name || !known.Plugin.in.checkout)
			})
		}
		for _, subject := range m.subjects(m.checkouts(dir), isNew) {
			found = append(found, subject)
			for _, member := range subject.Contents.Members {
				if skill := byPath[member.Path]; skill != nil {
					skill.Plugin = cmp.Or(skill.Plugin, member.Plugin)
				}
			}
		}
	}
	return append(skills, found...)
}

// checkouts lists the plugins that a folder is, or offers as a marketplace, although no harness has installed them.
func (m *Machine) checkouts(folder string) []*installed {
	if !pack.IsPlugin(folder) {
		return nil
	}
	l := m.aside(&claude)
	add := func(p plugin, marketplace string) {
		p = p.at(p.folder, pack.PluginManifests...)
		p.Name, p.inPlace = cmp.Or(p.Name, filepath.Base(p.folder)), true
		id := strings.TrimSuffix(p.Name+"@"+marketplace, "@")
		in := l.install(p, func() Plugin { return Plugin{ID: id, Name: p.Name, Version: p.Version, Enabled: true} }, func() Fetched { return Fetched{} })
		in.checkout = true
		l.addClaudePlugin(p, Root{prefix: p.Name + ":", plugin: in})
	}
	var catalogue object
	readQuietly(filepath.Join(folder, pluginCatalogue), &catalogue)
	for _, listed := range catalogue.objects("plugins") {
		if source := readListing(catalogue, listed); source.inside && filepath.IsLocal(filepath.FromSlash(source.path)) {
			add(plugin{folder: filepath.Join(folder, source.path)}.listedAs(listed, source.path, filepath.Join(folder, pluginCatalogue)), catalogue.text("name"))
		}
	}
	// Many programs have a plugin.json of their own, so that one counts only beside skills.
	isPlugin := slices.ContainsFunc(pack.PluginManifests, func(name string) bool {
		return isFile(filepath.Join(folder, name)) && (name != "plugin.json" || isThere(filepath.Join(folder, "skills")))
	})
	if isPlugin && !slices.ContainsFunc(l.installed, func(in *installed) bool { return in.real() == folder }) {
		add(plugin{folder: folder}, "")
	}
	return l.installed
}

// aside is a list for describing plugins without adding their roots to the machine.
func (m *Machine) aside(h *Harness) *rootList {
	return &rootList{Machine: &Machine{Place: m.Place, only: m.only}, harness: h}
}
