package harness

import (
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
)

var codexOff = switchspec.Switches{
	Plugin: func(where workdir.Place, plugin switchspec.Subject) switchspec.Switch {
		files := []switchspec.File{{Path: join(codexManaged(), "managed_config.toml"), Scope: switchspec.Managed}}
		for folder := where.Dir; where.InProject(folder); folder = join(folder, "..") {
			files = append(files, switchspec.File{Path: join(folder, ".codex", "config.toml")})
		}
		return switchspec.Switch{
			Setting: switchspec.Setting{Key: []string{"plugins", plugin.ID, "enabled"}, Form: switchspec.Value, Off: false},
			Files:   append(files, codexUserFile(where)),
		}
	},
	Skill: func(where workdir.Place, skill switchspec.Subject) switchspec.Switch {
		rule := map[string]any{"path": join(skill.Path, "SKILL.md"), "enabled": false}
		return switchspec.Switch{
			Setting: switchspec.Setting{Key: []string{"skills", "config"}, Form: switchspec.Member, Off: rule, ByPath: true},
			Files:   []switchspec.File{codexUserFile(where)},
		}
	},
	Launch:        codexLaunch,
	Daemon:        true,
	ManagedFolder: codexManaged,
}

func codexUserFile(where workdir.Place) switchspec.File {
	return switchspec.File{Path: join(codexHome.at(where), "config.toml"), Scope: switchspec.User}
}

// codexGateKeys decide which hooks, plugins and skills Codex loads.
var codexGateKeys = []string{"features.hooks", "features.codex_hooks", "hooks", "plugins", "marketplaces", "skills.config", "project_root_markers"}

func codexLaunch(where workdir.Place, argv []string) (l switchspec.Launch) {
	args := flagsOf(argv)
	l.Dir = args.last("-C", "--cd")
	l.Object(args.has("--ignore-user-config"), "--ignore-user-config skips the switches")
	for _, feature := range args.each("--disable") {
		l.Object(feature == "hooks" || feature == "codex_hooks", "--disable "+feature+" skips the hook")
	}
	for _, key := range codexGateKeys {
		for _, override := range args.each("-c", "--config") {
			given, _, _ := strings.Cut(override, "=")
			given = strings.TrimSpace(given)
			l.Object(strings.HasPrefix(key+".", given+".") || strings.HasPrefix(given, key+"."), "--config overrides "+key)
		}
		for _, profile := range args.each("-p", "--profile") {
			_, set := Setting(join(codexHome.at(where), profile+".config.toml"), key)
			l.Object(set, "--profile overrides "+key)
		}
	}
	return l
}
