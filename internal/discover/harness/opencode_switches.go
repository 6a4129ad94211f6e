package harness

import (
	"os"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
)

var openCodeOff = switchspec.Switches{
	Skill: func(where workdir.Place, skill switchspec.Subject) switchspec.Switch {
		// The key is a pattern, by which a skill's name could hide others.
		if strings.ContainsAny(skill.ID, "*?") {
			return switchspec.Switch{}
		}
		var files []switchspec.File
		for _, name := range []string{".opencode/opencode.jsonc", ".opencode/opencode.json", "opencode.jsonc", "opencode.json"} {
			files = append(files, inProject(where, name, switchspec.ReadOnly)...)
		}
		user := join(openCodeHome.at(where), "opencode.jsonc")
		if !isFile(user) {
			user = join(openCodeHome.at(where), "opencode.json")
		}
		return switchspec.Switch{
			Setting: switchspec.Setting{Key: []string{"permission", "skill", skill.ID}, Form: switchspec.Value, Off: "deny"},
			Files:   append(files, switchspec.File{Path: user, Scope: switchspec.User}),
		}
	},
	Launch:   openCodeLaunch,
	Comments: true,
}

func openCodeLaunch(where workdir.Place, argv []string) (l switchspec.Launch) {
	args := flagsOf(argv)
	l.Object(isSet("OPENCODE_PURE"), "the variable OPENCODE_PURE skips the hook")
	l.Dir = args.last("--dir")
	// Without a command, it takes the project's folder as an argument.
	others := args.each("--prompt", "--agent", "--model", "-m", "--session", "-s")
	for _, arg := range args {
		if arg == "run" {
			break
		}
		if info, err := os.Stat(where.Abs(arg)); err == nil && info.IsDir() && !slices.Contains(others, arg) {
			l.Dir = arg
		}
	}
	return l
}
