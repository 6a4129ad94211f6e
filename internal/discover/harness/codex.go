package harness

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
)

var codex = Harness{
	Name:              "codex",
	ProjectRoot:       ".codex/skills",
	home:              codexHome,
	projectRecords:    []projectRecord{{codexHome, "config.toml", "projects"}},
	projectFolders:    []string{".codex", ".agents"},
	Switches:          &codexOff,
	pluginKeys:        pluginKeys{files: []string{".codex/config.toml"}, marketplaces: "marketplaces", plugins: "plugins", builtin: map[string]string{"openai-curated": "github.com/openai/plugins"}},
	roots:             codexRoots,
	names:             codexNames,
	byHeader:          true,
	followsSkillLinks: true,
	Hook:              &codexHook,
}

var codexHome = location{variable: "CODEX_HOME", inHome: ".codex"}

func codexManaged() string {
	return workdir.SystemFolder("/etc/codex", "/etc/codex", `C:\ProgramData\OpenAI\Codex`)
}

func codexRoots(l *rootList) {
	home, system := codexHome.at(l.Place), workdir.SystemFolder("/etc/codex", "/etc/codex", "")
	for _, folder := range slices.Backward(codexProject(l, home, system)) {
		l.project(".agents/skills", folder)
		l.project(".codex/skills", folder)
	}
	l.user(".agents/skills")
	l.under(facts.TierUser, "CODEX_HOME/skills", home, "skills")
	l.under(facts.TierBundled, "CODEX_HOME/skills/.system", home, "skills", ".system")
	l.under(facts.TierManaged, "administrator", system, "skills")
	if home != "" {
		codexPlugins(l, home)
	}
}

// codexProject lists the working folder and its parents as far as the top of Codex's project, nearest first.
// Which settings file prevails does not matter, as the widest project covers them all.
func codexProject(l *rootList, settingsFolders ...string) []string {
	project, parents := l.upToRepo(), l.upTo("")
	for _, folder := range slices.DeleteFunc(settingsFolders, func(folder string) bool { return folder == "" }) {
		for _, name := range []string{"config.toml", "managed_config.toml"} {
			markers := codexMarkers(l, filepath.Join(folder, name))
			top := slices.IndexFunc(parents, func(parent string) bool {
				return slices.ContainsFunc(markers, func(marker string) bool { return isThere(filepath.Join(parent, marker)) })
			})
			if top >= len(project) {
				project = parents[:top+1]
			}
		}
	}
	return project
}

func codexMarkers(l *rootList, file string) []string {
	text := l.readSettings(file)
	// Without the key, the file names no root whether or not it parses.
	if !bytes.Contains(text, []byte("project_root_markers")) {
		return nil
	}
	var settings struct {
		Markers []string `toml:"project_root_markers"`
	}
	if err := toml.Unmarshal(text, &settings); err != nil {
		l.fault(file, err)
	}
	return settings.Markers
}

func codexNames(root *Root, e *entry) naming {
	n := byName(e, e.depth() <= 6 && !e.hidden() && !e.linkedFile, e.header().HasDescription)
	n.id = strings.Join(strings.Fields(n.id), " ")
	if root.prefix != "" {
		n.id, n.aliases = root.prefix+n.id, []string{n.id}
	}
	return n
}

// codexSettings is what the user's config.toml says of plugins.
type codexSettings struct {
	Plugins      map[string]struct{ Enabled *bool }
	Marketplaces map[string]struct {
		Type        string `toml:"source_type"`
		Source, Ref string
	}
}

func codexPlugins(l *rootList, home string) {
	l.store(home, ".tmp")
	settings := sync.OnceValue(func() (settings codexSettings) {
		text, _ := textfile.Read(filepath.Join(home, "config.toml"), maxSettingsBytes)
		_ = toml.Unmarshal(text, &settings)
		return settings
	})
	l.eachCachedPlugin(filepath.Join(home, "plugins"), func(key string, p plugin) {
		manifests := []string{".codex-plugin/plugin.json", pluginManifest, ".cursor-plugin/plugin.json", "plugin.json"}
		manifests = slices.DeleteFunc(manifests, func(name string) bool { return !isThere(filepath.Join(p.folder, name)) })
		p = p.at(p.folder, manifests...)
		p.onlyDeclared = true
		for _, other := range manifests[min(1, len(manifests)):] {
			p.spare = append(p.spare, plugin{}.at(p.folder, other).Skills...)
		}
		state, listed := settings().Plugins[key]
		enabled := listed && (state.Enabled == nil || *state.Enabled || slices.Contains(l.switchedOff(), key))
		in := l.install(p, func() Plugin { return Plugin{ID: key, Name: p.Name, Version: p.Version, Enabled: enabled} },
			func() Fetched { return settings().fetched(home, key, p.folder) })
		// A project's settings can enable a plugin that the user's do not mention.
		root := Root{Source: "plugin " + key, Tier: facts.TierExternal, Note: disabledNote(enabled || !listed), prefix: p.Name + ":", plugin: in}
		l.addPlugin(p, root, false)
		if root.Path = filepath.Join(p.folder, pack.MigratedCommands); isThere(root.Path) {
			l.addPluginRoot(root, p.folder)
		}
	})
}

// fetched goes by the marketplace's name, as Codex records nothing else. A plugin stays in the cache when its
// marketplace is removed, and a project can have a marketplace of the same name.
func (s codexSettings) fetched(home, key, folder string) Fetched {
	name, marketplace := splitKey(key)
	m := market{record: filepath.Join(home, "config.toml"), catalogues: []string{".agents/plugins/marketplace.json", pluginCatalogue}}
	switch known, listed := s.Marketplaces[marketplace]; {
	case known.Type == "git":
		m.url, m.ref, m.folder = remote(known.Source), known.Ref, filepath.Join(home, ".tmp", "marketplaces", marketplace)
	case known.Type == "local" && filepath.IsAbs(known.Source):
		m.folder, m.local = known.Source, true
	case !listed && marketplace == "openai-curated":
		m.url, m.folder = onGitHub("openai/plugins"), filepath.Join(home, ".tmp", "plugins")
	default:
		return Fetched{}
	}
	f, listed := m.fetched(name)
	// A whole repository is copied with its .git, which no repository can hold as a file of its own.
	if !listed.inside && f.Path == "" && isCloneOf(folder, f.URL) {
		f.Clone = folder
		f.pin(headOf(folder), listed)
	}
	f.needClone()
	return f
}
