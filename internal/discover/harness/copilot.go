package harness

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
)

var copilot = Harness{
	Name:           "copilot",
	ProjectRoot:    ".github/skills",
	home:           copilotHome,
	projectRecords: []projectRecord{{copilotHome, "config.json", "trustedFolders"}, {copilotHome, "config.json", "trusted_folders"}},
	projectFolders: []string{".github/skills", ".github/hooks", ".github/copilot", ".agents", ".claude"},
	Switches:       &copilotOff,
	pluginKeys: pluginKeys{
		files: []string{".github/copilot/settings.json", ".github/copilot/settings.local.json"}, marketplaces: "extraKnownMarketplaces", plugins: "enabledPlugins",
		builtin: map[string]string{"awesome-copilot": "github.com/github/awesome-copilot"},
	},
	roots:          copilotRoots,
	names:          copilotNames,
	builtins:       "customize-cloud-agent discover-resources github-pr-media", // as listed by Copilot CLI 1.0.102
	ranked:         true,
	byHeader:       true,
	foldsCase:      true,
	noBundledRoots: true,
	arguments:      copilotArguments,
	added:          copilotAdded,
	preloads:       copilotPreloads,
	Hook:           &copilotHook,
}

var copilotHome = location{variable: "COPILOT_HOME", inHome: ".copilot"}

func copilotRoots(l *rootList) {
	for _, root := range []string{".github/skills", ".agents/skills", ".claude/skills"} {
		l.project(root, l.upToRepo()...)
	}
	home := copilotHome.at(l.Place)
	l.under(facts.TierUser, "~/.copilot/skills", home, "skills")
	l.user(".agents/skills")
	var added []string
	if home != "" {
		added = copilotPlugins(l, home)
	}
	// Which of the rest wins is not known, so they share a rank.
	rest := Root{Tier: facts.TierExternal, Source: "skillDirectories", rank: l.rank + 1}
	for _, rest.Path = range added {
		l.add(rest)
	}
	for folder := range strings.SplitSeq(os.Getenv("COPILOT_SKILLS_DIRS"), ",") {
		if rest.Path, rest.Source = strings.TrimSpace(folder), "COPILOT_SKILLS_DIRS"; rest.Path != "" {
			l.add(rest)
		}
	}
	for _, folder := range l.upToRepo() {
		l.projectRoot(Root{Source: ".claude/commands", commands: true, rank: rest.rank}, folder)
	}
}

// copilotInstall is an entry of installedPlugins in config.json.
type copilotInstall struct {
	Name, Marketplace, Version string
	CachePath                  string `json:"cache_path"`
	Enabled, Source            json.RawMessage
}

var copilotCatalogues = []string{"marketplace.json", ".plugin/marketplace.json", ".github/plugin/marketplace.json", pluginCatalogue}

// copilotPlugins returns the further folders of skills that the same settings name.
func copilotPlugins(l *rootList, home string) []string {
	var state struct{ InstalledPlugins []copilotInstall }
	var settings struct {
		pluginSettings
		SkillDirectories []string
	}
	l.readJSON(filepath.Join(home, "config.json"), &state)
	l.readJSON(filepath.Join(home, "settings.json"), &settings)
	settings.withoutSwitches(l)
	l.store(home, "installed-plugins")
	rank := l.rank + 1
	add := func(key string, p plugin, enabled bool, fetched func() Fetched) {
		if p.folder == "" {
			return
		}
		root := Root{Source: "plugin " + p.Name, Note: disabledNote(enabled), rank: rank}
		// Copilot takes a manifest's skills in place of the usual folder, and an entry's only where plugins share a folder.
		if !p.onlyDeclared {
			p.spare, p.Skills, p.onlyDeclared = p.Skills, nil, true
		}
		p = p.at(p.folder, ".plugin/plugin.json", "plugin.json", ".github/plugin/plugin.json", pluginManifest)
		root.plugin = l.install(p, func() Plugin { return Plugin{ID: key, Name: p.Name, Version: p.Version, Enabled: enabled} }, fetched)
		l.addPlugin(p, root, true)
	}
	for _, install := range state.InstalledPlugins {
		key := strings.TrimSuffix(install.Name+"@"+install.Marketplace, "@")
		add(key, plugin{Name: install.Name, Version: install.Version, folder: install.CachePath},
			string(install.Enabled) != "false" && settings.note(key) == "", func() Fetched { return install.fetched(l.Place, home) })
	}
	for _, key := range slices.Sorted(maps.Keys(settings.EnabledPlugins)) {
		name, marketplace := splitKey(key)
		add(key, listedPlugin(settings.folder(marketplace), name, copilotCatalogues...), settings.note(key) == "", func() Fetched {
			f, _ := copilotMarket(l.Place, home, marketplace).fetched(name)
			return f
		})
	}
	return settings.SkillDirectories
}

func (install copilotInstall) fetched(where workdir.Place, home string) Fetched {
	record := filepath.Join(home, "config.json")
	if install.Marketplace == "" {
		var source object
		_ = json.Unmarshal(install.Source, &source)
		from := readAddress(source)
		f := Fetched{File: record, URL: from.url, Ref: cmp.Or(from.sha, from.ref)}
		if f.URL != "" {
			f.setPath(from.path)
		}
		return f
	}
	// The record has only the marketplace's name, which a project's settings can give to another address.
	f, listed := copilotMarket(where, home, install.Marketplace).fetched(install.Name)
	if f.File = record; !listed.inside {
		if f.Clone = copilotClone(where, f.URL); f.Clone != "" && listed.sha != "" && strings.EqualFold(headOf(f.Clone), listed.sha) {
			f.pin(headOf(f.Clone), listed)
		}
	}
	f.needClone()
	return f
}

func copilotMarket(where workdir.Place, home, name string) market {
	m := market{record: filepath.Join(home, "settings.json"), catalogues: copilotCatalogues}
	var settings object
	readQuietly(m.record, &settings)
	source := settings.object("extraKnownMarketplaces").object(name).object("source")
	if m.address = readAddress(source); source == nil && name == "awesome-copilot" {
		m.url = onGitHub("github/awesome-copilot")
	}
	if m.local = source.text("source") == "directory" && m.path != ""; m.local {
		m.folder = where.Abs(m.path)
	} else {
		m.folder = copilotClone(where, m.url)
	}
	return m
}

// copilotClone finds a repository in Copilot's cache by its remote, since two addresses can share a folder's name.
func copilotClone(where workdir.Place, url string) string {
	cache, _ := os.UserCacheDir()
	clones := join(cmp.Or(location{variable: "COPILOT_CACHE_HOME"}.at(where), join(cache, "copilot")), "marketplaces")
	if url == "" || clones == "" || where.InProject(workdir.Real(where.Abs(clones))) {
		return ""
	}
	names, _ := safefs.List(clones, maxNamesPerFolder)
	var found []string
	for _, name := range names {
		if folder := filepath.Join(clones, name.Name); isCloneOf(folder, url) {
			found = append(found, folder)
		}
	}
	if len(found) == 0 {
		return ""
	}
	return slices.Min(found)
}

func copilotNames(root *Root, e *entry) naming {
	if root.commands {
		n := naming{id: cmp.Or(root.prefix, strings.TrimSuffix(e.folderName(), ".md")), loads: e.depth() <= 1}
		if name := manifest.ReadHeader(e.real).Name; name != "" && name != n.id {
			n.id, n.altIDs = name, []string{n.id}
		}
		return n
	}
	n := byName(e, !e.hidden() && !e.belowSkill, true)
	n.rejected = func() bool {
		fields := manifest.ReadFields(filepath.Join(e.real, e.markdown))
		_, hintIsList := fields.Extra["argument-hint"].([]any)
		return hintIsList || utf8.RuneCountInString(strings.TrimSpace(fields.Description)) > 1024
	}
	return n
}
