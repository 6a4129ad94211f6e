package harness

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

func claudePlugins(l *rootList, config string) {
	var state struct{ Plugins object }
	var settings pluginSettings
	plugins := cmp.Or(claudePluginCache.at(l.Place), filepath.Join(config, "plugins"))
	record := filepath.Join(plugins, "installed_plugins.json")
	l.readJSON(record, &state)
	seeds := filepath.SplitList(os.Getenv("CLAUDE_CODE_PLUGIN_SEED_DIR"))
	if len(state.Plugins)+len(seeds) > 0 {
		// This file also knows the marketplaces that a project's settings added.
		readQuietly(filepath.Join(plugins, "known_marketplaces.json"), &settings.ExtraKnownMarketplaces)
		l.readJSON(filepath.Join(config, "settings.json"), &settings)
		settings.overlay(l.Place)
		readQuietly(filepath.Join(claudeManaged(), "managed-settings.json"), &struct{ EnabledPlugins *map[string]any }{&settings.EnabledPlugins})
		settings.withoutSwitches(l)
	}
	l.store(plugins, "cache")
	l.store(plugins, "marketplaces")
	records := claudeRecords{l.Place, config, plugins}
	rank := l.rank + 1
	add := func(key string, p plugin, fetched func() Fetched) *installed {
		name, _ := splitKey(key)
		p = p.at(l.Abs(p.folder), pluginManifest)
		p.Name = cmp.Or(p.Name, name)
		in := l.install(p, func() Plugin {
			return Plugin{ID: key, Name: p.Name, Version: p.Version, Enabled: settings.note(key) == ""}
		}, fetched)
		in.entries = func() []object { return append(records.entries(key, state.Plugins.objects(key)), p.entry) }
		l.addClaudePlugin(p, Root{Source: "plugin " + key, Note: settings.note(key), prefix: p.Name + ":", rank: rank, plugin: in})
		l.plugins = append(l.plugins, p)
		return in
	}
	for _, key := range slices.Sorted(maps.Keys(state.Plugins)) {
		// A plugin from a local marketplace loads from there, not from its installed copy.
		name, marketplace := splitKey(key)
		local := settings.folder(marketplace)
		inPlace := func() Fetched {
			f, _ := records.market(marketplace).inFolder(l.Abs(local)).fetched(name)
			return f
		}
		if p := listedPlugin(local, name, pluginCatalogue); p.folder != "" {
			add(key, p, inPlace)
		}
		installs := state.Plugins.objects(key)
		for _, install := range installs {
			entry, folder := install.object("entryDeclarations"), install.text("installPath")
			declared := plugin{Version: install.text("version")}.listedAs(entry, entry.text("relativeSource"), record)
			if folder != "" {
				declared.inPlace = local != "" && workdir.Within(l.Abs(folder), l.Abs(local))
				add(key, declared.at(folder), func() Fetched { return records.fetched(key, folder, installs) }).standsIn = local != "" && !declared.inPlace
			}
			if source := entry.text("relativeSource"); local != "" && source != "" {
				declared.inPlace = true
				add(key, declared.at(filepath.Join(local, source)), inPlace)
			}
		}
	}
	for _, seed := range seeds {
		l.eachCachedPlugin(l.Abs(seed), func(key string, p plugin) { add(key, p, func() Fetched { return Fetched{} }) })
	}
}

func (l *rootList) addClaudePlugin(p plugin, root Root) {
	l.addPlugin(p, root, true)
	root.Tier, root.commands, root.workflows = facts.TierExternal, true, true
	if root.Path = filepath.Join(p.folder, "workflows"); isThere(root.Path) {
		l.addPluginRoot(root, p.folder)
	}
}

// claudeRecords are Claude Code's files about plugins.
type claudeRecords struct {
	workdir.Place
	config, plugins string
}

type claudeMarket struct {
	market
	refreshed time.Time
	// fixed is true if no project can give its name to another address, and disputed if one has.
	fixed, disputed bool
}

func (r claudeRecords) market(name string) claudeMarket {
	var all object
	file := filepath.Join(r.plugins, "known_marketplaces.json")
	readQuietly(file, &all)
	known := all.object(name)
	source := known.object("source")
	m := claudeMarket{market: market{address: readAddress(source), record: file, catalogues: []string{pluginCatalogue}}, refreshed: lastUpdated(known)}
	if location := known.text("installLocation"); location != "" {
		m.folder = r.Abs(location)
	}
	switch kind := source.text("source"); {
	case kind == "directory" && m.path != "":
		m.folder, m.local = r.Abs(m.path), true
	case kind == "url":
		// The catalogue alone was downloaded, as this file.
		m.catalogues = []string{""}
	case m.url != "" && filepath.IsLocal(m.path):
		m.catalogues = []string{m.path}
	}
	// Claude Code adds this one itself, and refuses the name to all but Anthropic.
	m.fixed = name == "claude-plugins-official" && sameRepository(m.url, onGitHub("anthropics/"+name))
	for _, file := range []string{filepath.Join(claudeManaged(), "managed-settings.json"), filepath.Join(r.config, "settings.json")} {
		var settings object
		readQuietly(file, &settings)
		if source := settings.object("extraKnownMarketplaces").object(name).object("source"); source != nil {
			declared := readAddress(source)
			m.fixed = sameRepository(declared.url, m.url) && (!m.local || r.Abs(declared.path) == m.folder)
			m.disputed = !m.fixed
			break
		}
	}
	return m
}

// entries gives a plugin's entry as each install recorded it, and as the catalogue has it now.
func (r claudeRecords) entries(key string, installs []object) (entries []object) {
	for _, install := range installs {
		entries = append(entries, install.object("entryDeclarations"))
	}
	name, marketplace := splitKey(key)
	var catalogue object
	if m := r.market(marketplace); m.folder != "" {
		readQuietly(filepath.Join(m.folder, m.catalogues[0]), &catalogue)
	}
	return append(entries, slices.DeleteFunc(catalogue.objects("plugins"), func(entry object) bool { return entry.text("name") != name })...)
}

// inFolder is the marketplace as a local one, whatever else is known by its name.
func (m claudeMarket) inFolder(folder string) market {
	return market{record: m.record, folder: folder, local: true, catalogues: []string{pluginCatalogue}}
}

// fetched reads the origin of a copy in the cache. Claude Code leaves the copy and its record as they are
// when a project's settings give the marketplace's name to another address.
func (r claudeRecords) fetched(key, folder string, installs []object) Fetched {
	installs = slices.DeleteFunc(slices.Clone(installs), func(install object) bool { return r.Abs(install.text("installPath")) != r.Abs(folder) })
	// Each further scope gets a record of its own, but no new copy.
	first := slices.MinFunc(installs, func(a, b object) int { return lastUpdated(a).Compare(lastUpdated(b)) })
	name, marketplace := splitKey(key)
	m := r.market(marketplace)
	f, listed := m.fetched(name)
	f.File = filepath.Join(r.plugins, "installed_plugins.json")
	commit, entry := commitID.FindString(first.text("gitCommitSha")), first.object("entryDeclarations")
	if m.disputed {
		f.doubt("the settings and known_marketplaces.json give the marketplace's name to different addresses")
	}
	source := entry.text("relativeSource")
	if source != "" && !listed.inside || string(entry["sourceIsExternal"]) == "true" && listed.inside ||
		slices.ContainsFunc(installs, func(install object) bool { return install.text("gitCommitSha") != first.text("gitCommitSha") }) {
		f.doubt(disagreement)
	}
	unchanged := !m.local && !m.refreshed.IsZero() && !m.refreshed.After(lastUpdated(first))
	if !listed.inside {
		if f.URL != "" {
			f.FromCatalogue = !unchanged
			f.pin(commit, listed)
		}
		return f
	}
	if strings.HasPrefix(source, ".") {
		f.setPath(source)
	}
	switch scope := first.text("scope"); {
	case m.local:
	case unchanged, m.fixed && (scope == "user" || scope == "managed"), f.Clone != "" && headOf(f.Clone) == commit:
		f.Commit = commit
	default:
		f.needClone()
	}
	return f
}

func lastUpdated(record object) (moment time.Time) {
	_ = json.Unmarshal(record["lastUpdated"], &moment)
	return moment
}
