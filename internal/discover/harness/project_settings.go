package harness

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/giturl"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

// pluginKeys says where a harness's settings in a project name marketplaces and plugins.
type pluginKeys struct {
	files                 []string
	marketplaces, plugins string
	// builtin gives the repositories of the marketplaces that the harness knows by itself.
	builtin map[string]string
}

// settingsSubjects describes each of the project's settings files that adds a marketplace, enables a plugin or switches hooks off.
func (m *Machine) settingsSubjects() (subjects []*Skill) {
	if m.Project == "" || m.Project == m.Home {
		return nil
	}
	byFile := map[string][]facts.Setting{}
	for _, h := range registered {
		if m.only.Name != "" && m.only != h {
			continue
		}
		h.pluginKeys.read(m.Project, byFile)
		if h.Hook == nil || h.Hook.Switches == nil {
			continue
		}
		for _, toggle := range h.Hook.Switches(m.Place, hookspec.User) {
			for _, file := range toggle.Files {
				off := facts.Setting{Kind: facts.SettingHooksOff, Name: toggle.Key}
				if h.configures(m.Project, file) && switchesOff(file, toggle) && !slices.Contains(byFile[file], off) {
					byFile[file] = append(byFile[file], off)
				}
			}
		}
	}
	for file, settings := range byFile {
		subjects = append(subjects, &Skill{
			Path: workdir.Real(file), ID: relative(file, m.Project), Tier: facts.TierProject, Single: true, Settings: settings,
			Root: facts.Root{Path: filepath.Dir(file), Source: "project settings", Layout: "file", InProject: true},
		})
	}
	return subjects
}

func (h *Harness) configures(project, file string) bool {
	return slices.ContainsFunc(h.projectFolders, func(folder string) bool { return workdir.Within(file, filepath.Join(project, folder)) })
}

func switchesOff(file string, toggle hookspec.Switch) bool {
	value, _ := Setting(file, toggle.Key)
	if list, ok := value.([]any); toggle.ByName {
		return ok && slices.ContainsFunc(list, func(entry any) bool {
			name, _ := entry.(string)
			return strings.HasPrefix(name, "skillvisa")
		})
	}
	return value == toggle.Off
}

func (k pluginKeys) read(project string, byFile map[string][]facts.Setting) {
	table := func(file, key string) map[string]any {
		value, _ := Setting(file, key)
		entries, _ := value.(map[string]any)
		return entries
	}
	markets := map[string]facts.Setting{}
	for name, source := range k.builtin {
		markets[name] = facts.Setting{Source: source}
	}
	for _, file := range k.files {
		file = filepath.Join(project, file)
		entries := table(file, k.marketplaces)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			markets[name] = marketSetting(name, entries[name])
			byFile[file] = append(byFile[file], markets[name])
		}
	}
	for _, file := range k.files {
		file = filepath.Join(project, file)
		entries := table(file, k.plugins)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if state, _ := entries[key].(map[string]any); entries[key] != false && state["enabled"] != false {
				_, marketplace := splitKey(key)
				enabled := markets[marketplace]
				enabled.Kind, enabled.Name = facts.SettingPlugin, key
				byFile[file] = append(byFile[file], enabled)
			}
		}
	}
}

// marketSetting reads Codex's form, in which source is an address, and that of the others, in which it is an object.
func marketSetting(name string, entry any) facts.Setting {
	declared := asObject(entry)
	from := readAddress(declared.object("source"))
	if source := declared.text("source"); declared.text("source_type") == "git" {
		from = address{url: source, ref: declared.text("ref")}
	} else if source != "" {
		from = address{path: source}
	}
	setting := facts.Setting{Kind: facts.SettingMarketplace, Name: name, Ref: cmp.Or(from.sha, from.ref), Path: from.path}
	if source, exact := giturl.Source(from.url); exact {
		setting.Source = source
	}
	return setting
}
