package harness

import (
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
)

// geminiNowhere turns an extension off in every folder. Gemini CLI's own rule for the user covers only the home folder.
const geminiNowhere = "!/*"

var geminiOff = switchspec.Switches{
	Plugin: func(where workdir.Place, extension switchspec.Subject) switchspec.Switch {
		return switchspec.Switch{
			Setting: switchspec.Setting{Key: []string{extension.ID, "overrides"}, Form: switchspec.Last, Off: geminiNowhere},
			Files:   []switchspec.File{{Path: join(geminiHome.at(where), "extensions", "extension-enablement.json"), Scope: switchspec.User}},
		}
	},
	Skill: func(where workdir.Place, skill switchspec.Subject) switchspec.Switch {
		return switchspec.Switch{
			Setting: switchspec.Setting{Key: []string{"skills", "disabled"}, Form: switchspec.Member, Off: skill.ID},
			Files:   []switchspec.File{{Path: join(geminiHome.at(where), "settings.json"), Scope: switchspec.User}},
		}
	},
	Launch:   geminiLaunch,
	Comments: true,
}

// geminiLaunch reads --extensions, which takes every word up to the next flag, and beats the rules of enablement.
func geminiLaunch(_ workdir.Place, argv []string) (l switchspec.Launch) {
	listing := false
	for _, arg := range flagsOf(argv) {
		if strings.HasPrefix(arg, "-") {
			flag, value, _ := strings.Cut(arg, "=")
			// Short flags can be joined, as in -ye.
			listing, arg = flag == "--extensions" || flag == "--e" || !strings.HasPrefix(flag, "--") && strings.HasSuffix(flag, "e"), value
		}
		if listing {
			l.Plugins = append(l.Plugins, strings.Fields(strings.ReplaceAll(arg, ",", " "))...)
		}
	}
	return l
}
