package harness

import (
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
)

var copilotOff = switchspec.Switches{
	Plugin: func(where workdir.Place, plugin switchspec.Subject) switchspec.Switch {
		return switchspec.Switch{
			Setting: switchspec.Setting{Key: []string{"enabledPlugins", plugin.ID}, Form: switchspec.Value, Off: false},
			Files: slices.Concat([]switchspec.File{
				{Path: join(where.Project, ".github/copilot/settings.local.json"), Scope: switchspec.Local},
				{Path: join(where.Project, ".github/copilot/settings.json")},
				{Path: join(where.Project, ".claude/settings.local.json")},
				{Path: join(where.Project, ".claude/settings.json")},
			}, copilotUserFile(where)),
		}
	},
	Skill: func(where workdir.Place, skill switchspec.Subject) switchspec.Switch {
		return switchspec.Switch{
			Setting: switchspec.Setting{Key: []string{"disabledSkills"}, Form: switchspec.Member, Off: skill.ID},
			Files:   copilotUserFile(where),
		}
	},
	Launch:   copilotLaunch,
	Comments: true,
}

func copilotUserFile(where workdir.Place) []switchspec.File {
	return []switchspec.File{{Path: join(copilotHome.at(where), "settings.json"), Scope: switchspec.User}}
}

func copilotLaunch(_ workdir.Place, argv []string) (l switchspec.Launch) {
	args := flagsOf(argv)
	l.Dir = args.last("-C")
	l.Object(args.has("--config-dir"), "--config-dir skips the hook and the switches, where COPILOT_HOME would not")
	return l
}
