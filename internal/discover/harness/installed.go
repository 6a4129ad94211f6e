package harness

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// Plugin is a plugin or an extension that a harness has installed.
type Plugin struct {
	// ID is the harness's key, such as kit@shop.
	Harness, ID, Name, Version string
	// Path is its folder, with links resolved.
	Path    string
	Enabled bool
	// AmongSkills is true for one that lies in a root of skills, as a skill would.
	AmongSkills bool

	fetched func() Fetched
	in      *installed
}

// Fetched reads the harness's records on first use. It is safe for concurrent use.
func (p *Plugin) Fetched() Fetched {
	if p.fetched == nil {
		return Fetched{}
	}
	return p.fetched()
}

// installed is a plugin's folder as one harness knows it. Its functions do their work once, when first needed.
type installed struct {
	harness *Harness
	// inPlace is true for a folder of the user's choosing, as opposed to one that the harness made.
	inPlace bool
	// standsIn is true for a copy that the harness passes over for the original in a local marketplace.
	standsIn bool
	// checkout is true for a plugin that was named by its path, and that no harness has installed.
	checkout bool
	// entries gives what its marketplace's catalogue says of it, now and as the harness recorded it.
	entries func() []object
	roots   []*Root
	// declared are the paths of skills that its manifest or its marketplace names, relative to the folder.
	declared []string
	real     func() string
	describe func() *Plugin
}

// install notes a plugin. describe and fetched are called only for one whose skill is judged.
func (l *rootList) install(p plugin, describe func() Plugin, fetched func() Fetched) *installed {
	folder, where := l.Abs(p.folder), l.Place
	in := &installed{harness: l.harness, inPlace: p.inPlace, entries: func() []object { return []object{p.entry} }, declared: p.Skills, real: sync.OnceValue(func() string { return workdir.Real(folder) })}
	in.describe = sync.OnceValue(func() *Plugin {
		described := describe()
		described.Harness, described.Path, described.in = in.harness.Name, in.real(), in
		described.fetched = sync.OnceValue(func() Fetched {
			f := fetched()
			// A project's settings can set the variables that place a harness's folders.
			if f.File != "" && where.InProject(workdir.Real(f.File)) {
				f.Doubt = "its record is a file in the project"
			}
			return f
		})
		return &described
	})
	l.installed = append(l.installed, in)
	return in
}

// addPluginRoot adds a root in a plugin's folder. One with no link on its way spares resolving that folder.
func (l *rootList) addPluginRoot(root Root, folder string) {
	added := l.add(root)
	root.plugin.roots = append(root.plugin.roots, added)
	if added.Exists && added.Real == added.Path {
		folder = l.Abs(folder)
		root.plugin.real = func() string { return folder }
	}
}

// holders lists the plugins with the innermost folder that holds a real path.
func (m *Machine) holders(resolved string) (found []*installed) {
	for _, in := range m.installed {
		switch folder := in.real(); {
		case !workdir.Within(resolved, folder):
		case len(found) == 0 || len(folder) > len(found[0].real()):
			found = []*installed{in}
		case folder == found[0].real():
			found = append(found, in)
		}
	}
	return found
}

// MayHoldPlugins reports whether a folder is named as a harness's store of plugins is, or has the marks of a plugin or a marketplace.
// It opens nothing.
func MayHoldPlugins(folder string) bool {
	return slices.Contains(pluginParents, filepath.Base(folder)) ||
		slices.ContainsFunc(pluginMarks, func(mark string) bool { return isThere(filepath.Join(folder, mark)) })
}

var (
	pluginMarks   = []string{".claude-plugin", ".codex-plugin", ".cursor-plugin", ".plugin", ".github/plugin", "gemini-extension.json", "plugin.json", "marketplace.json"}
	pluginParents = []string{"plugins", "cache", "installed-plugins", "extensions"}
)

// IsTelling reports whether SkillAt or MayHoldPlugins could go by this name, as that of a folder or of something in it.
func IsTelling(name string) bool {
	is := func(mark string) bool {
		first, _, _ := strings.Cut(mark, "/")
		return len(name) >= len(first) && strings.EqualFold(name, first)
	}
	return slices.ContainsFunc(markerNames, is) || slices.ContainsFunc(pluginMarks, is) || slices.Contains(pluginParents, name)
}

// PluginFolders returns a function that gives the folder of the installed plugin which holds a real path, or "".
// It leaves out a plugin that the user is working in, unless a harness made that copy.
func (m *Machine) PluginFolders() func(resolved string) string {
	all := *m
	all.installed = m.allPlugins()
	return func(resolved string) string {
		holders := all.holders(resolved)
		if len(holders) == 0 || workdir.Within(m.Dir, holders[0].real()) && !all.isHarnessNamed(resolved) {
			return ""
		}
		return holders[0].real()
	}
}

// InPlugin reports whether the root is one of a plugin's.
func (r *Root) InPlugin() bool { return r.plugin != nil }

// withPlugins gives each of the skills its plugin.
func (m *Machine) withPlugins(skills []*Skill) []*Skill {
	for _, skill := range skills {
		if skill.Plugin == nil && skill.Settings == nil {
			skill.Plugin = m.pluginOf(skill)
		}
	}
	return skills
}

func (m *Machine) pluginOf(skill *Skill) *Plugin {
	holders := m.holders(skill.Path)
	if len(holders) == 0 {
		if in := m.folderPluginOf(skill); in != nil {
			return in.describe()
		}
		if skill.root == nil || skill.root.plugin == nil {
			return nil
		}
		return skill.root.plugin.describe().doubting(func(Fetched) string { return "the plugin leads to the skill, but the skill lies outside its folder" })
	}
	// Plugins can share a folder, each with some of its skills.
	fit := func(in *installed) (score int) {
		declares := slices.ContainsFunc(in.declared, func(path string) bool { return workdir.Within(skill.Path, filepath.Join(in.real(), path)) })
		reaches := slices.ContainsFunc(in.roots, func(root *Root) bool { return root.Reached && workdir.Within(skill.Path, root.Real) })
		for _, holds := range []bool{reaches, declares, in.harness == m.only, in.describe().Enabled} {
			if score *= 2; holds {
				score++
			}
		}
		return score
	}
	best := slices.MaxFunc(holders, func(a, b *installed) int { return fit(a) - fit(b) }).describe()
	if len(holders) == 1 {
		return best
	}
	return best.doubting(func(f Fetched) string {
		for _, in := range holders {
			if other := in.describe().Fetched(); other.Marketplace != f.Marketplace || other.URL != f.URL || other.Commit != f.Commit {
				return disagreement
			}
		}
		return ""
	})
}

func (p *Plugin) doubting(why func(Fetched) string) *Plugin {
	doubted := *p
	doubted.fetched = func() Fetched {
		f := p.Fetched()
		f.doubt(why(f))
		return f
	}
	return &doubted
}

// isHarnessNamed reports whether a real path lies in a folder that a harness named after a marketplace or a plugin.
// Anyone can take such a name.
func (m *Machine) isHarnessNamed(resolved string) bool {
	holders := m.holders(resolved)
	return len(holders) > 0 && !slices.ContainsFunc(holders, func(in *installed) bool { return in.inPlace }) || m.inStore(resolved)
}

func (m *Machine) inStore(resolved string) bool {
	return slices.ContainsFunc(m.stores, func(store func() string) bool { return workdir.Within(resolved, store()) })
}

// store notes a folder in which the harness keeps plugins under the names that they chose.
func (l *rootList) store(elem ...string) {
	folder := l.Abs(filepath.Join(elem...))
	l.stores = append(l.stores, sync.OnceValue(func() string { return workdir.Real(folder) }))
}

func raisesTier(root *Root) bool {
	return root != nil && root.Harness == "" && root.Tier != facts.TierExternal
}

// forPlugins corrects the tier of the root that holds a real path, where that is a plugin's.
func (m *Machine) forPlugins(root *Root, resolved string) *Root {
	if root == nil || root.Harness == "" && !raisesTier(root) || !slices.ContainsFunc(m.Roots, raisesTier) {
		return root
	}
	corrected := *root
	if raisesTier(root) && m.isHarnessNamed(resolved) {
		corrected.Tier = facts.TierExternal
	}
	// The copy is judged beside the original, so it must not keep the original from loading.
	if holders := m.holders(resolved); len(holders) == 1 && holders[0].standsIn {
		f := holders[0].describe().Fetched()
		original := workdir.Real(filepath.Join(f.Clone, f.Path, relative(resolved, holders[0].real())))
		if f.Doubt == "" && f.URL == "" && f.Clone != "" && isThere(original) && !m.isHarnessNamed(original) && raisesTier(m.bestRoot(original)) {
			corrected.Tier = m.bestRoot(original).Tier
		}
	}
	if corrected.Tier == root.Tier {
		return root
	}
	return &corrected
}

// Notices name the configured roots that cover installed plugins, to which they give no tier.
func (m *Machine) Notices() (notices []string) {
	for _, root := range m.Roots {
		if !raisesTier(root) {
			continue
		}
		folder := workdir.Real(root.Path)
		if m.isHarnessNamed(folder) || slices.ContainsFunc(m.installed, func(in *installed) bool {
			return workdir.Within(in.real(), folder) && m.isHarnessNamed(in.real())
		}) {
			notices = append(notices, fmt.Sprintf("%s: %s gives no tier to installed plugins, since a stranger can take the names of their folders; "+
				"name their source under trusted_sources, or run: skillvisa trust add SOURCE", root.Source, m.Short(root.Path)))
		}
	}
	return notices
}

// splitKey takes a key such as kit@shop apart.
func splitKey(key string) (name, marketplace string) {
	name, marketplace, _ = strings.Cut(key, "@")
	return name, marketplace
}
