package harness

import (
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
)

var claudeOff = switchspec.Switches{
	Plugin: func(where workdir.Place, plugin switchspec.Subject) switchspec.Switch {
		return claudeSwitch(where, "enabledPlugins", plugin.ID, false)
	},
	Skill: func(where workdir.Place, skill switchspec.Subject) switchspec.Switch {
		if skill.InPlugin {
			return switchspec.Switch{}
		}
		return claudeSwitch(where, "skillOverrides", skill.ID, "off")
	},
	ManagedFolder: claudeManaged,
}

func claudeSwitch(where workdir.Place, table, id string, off any) switchspec.Switch {
	return switchspec.Switch{
		Setting: switchspec.Setting{Key: []string{table, id}, Form: switchspec.Value, Off: off},
		Files: slices.Concat(
			[]switchspec.File{
				{Path: join(claudeManaged(), "managed-settings.d", "skillvisa-off.json"), Scope: switchspec.Managed},
				{Path: join(claudeManaged(), "managed-settings.json")},
			},
			inProject(where, ".claude/settings.local.json", switchspec.Local),
			inProject(where, ".claude/settings.json", switchspec.ReadOnly),
			[]switchspec.File{{Path: join(claudeHome.at(where), "settings.json"), Scope: switchspec.User}},
		),
	}
}
