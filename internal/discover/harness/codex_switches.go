package harness

import (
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
	ManagedFolder: codexManaged,
}

func codexUserFile(where workdir.Place) switchspec.File {
	return switchspec.File{Path: join(codexHome.at(where), "config.toml"), Scope: switchspec.User}
}
