package harness

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

var gemini = Harness{
	Name:           "gemini",
	ProjectRoot:    ".gemini/skills",
	home:           geminiHome,
	projectFolders: []string{".gemini", ".agents"},
	userSettings:   []location{geminiAgents, geminiSystemSettings},
	roots:          geminiRoots,
	names:          geminiNames,
	builtins:       "antigravity-support skill-creator", // as listed by Gemini CLI 0.72.0
	ranked:         true,
	byHeader:       true,
	foldsCase:      true,
	noBundledRoots: true,
	Hook: &hookspec.Hook{
		Triggers: []hookspec.Trigger{{Event: "BeforeTool", Matcher: "^activate_skill$", Probe: func(name, _ string) hookspec.Object {
			return hookspec.Object{"tool_name": "activate_skill", "tool_input": hookspec.Object{"name": name}}
		}}},
		Parse:         parseGemini,
		Refuse:        func(_, reason string) any { return hookspec.Object{"decision": "deny", "reason": reason} },
		StartVariable: "GEMINI_PROJECT_DIR",
		Files:         geminiHookFiles,
		Handler: func(argv []string) hookspec.Handler {
			line := hookspec.OnWindows(hookspec.PowerShell, hookspec.POSIXOrBlock)(argv)
			return hookspec.Handler{Type: "command", Name: geminiHookName, Command: line, Timeout: hookspec.TimeoutSeconds * 1000}
		},
		Grouped:  true,
		Comments: true,
		Switches: geminiSwitches,
		Note:     "In a folder that you have not trusted, Gemini CLI runs no hook from settings, yet loads your user skills.",
	},
}

// geminiHookName is the name under which Gemini CLI lists the hook, and by which it can be disabled.
const geminiHookName = "skillvisa"

var (
	geminiHome           = location{variable: "GEMINI_CLI_HOME", below: ".gemini"}
	geminiAgents         = location{variable: "GEMINI_CLI_HOME", below: ".agents"}
	geminiSystemSettings = location{variable: "GEMINI_CLI_SYSTEM_SETTINGS_PATH"}
)

func geminiRoots(l *rootList) {
	l.project(".agents/skills", l.Dir)
	l.project(".gemini/skills", l.Dir)
	home := geminiHome.at(l.Place)
	l.under(facts.TierUser, "~/.agents/skills", geminiAgents.at(l.Place), "skills")
	l.under(facts.TierUser, "~/.gemini/skills", home, "skills")
	if home == "" {
		return
	}
	extensions := filepath.Join(home, "extensions")
	rank := l.rank + 1
	for _, extension := range l.subfolders(extensions) {
		folder := geminiExtension(filepath.Join(extensions, extension))
		l.add(Root{Path: filepath.Join(folder, "skills"), Tier: facts.TierExternal, Source: "extension " + extension, rank: rank})
	}
}

// geminiExtension returns the folder from which an installed extension loads: its own, or the one that it links.
func geminiExtension(folder string) string {
	var install object
	if readQuietly(filepath.Join(folder, ".gemini-extension-install.json"), &install) && install.text("type") == "link" {
		return cmp.Or(install.text("source"), folder)
	}
	return folder
}

func geminiNames(_ *Root, e *entry) naming {
	header := e.header()
	n := byName(e, e.depth() <= 1 && !e.hidden() && e.rel != "node_modules", header.StartsWithFence && header.Name != "" && header.HasDescription)
	clean := func(name string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(`:\/<>*?"|`, r) {
				return '-'
			}
			return r
		}, name)
	}
	n.id, n.altIDs = clean(n.id), nil
	for _, name := range header.OtherNames {
		n.altIDs = append(n.altIDs, clean(name))
	}
	return n
}

func parseGemini(e *hookspec.Event) hookspec.Request {
	found := hookspec.Request{Dirs: []string{e.Optional("cwd")}}
	if e.Required("hook_event_name") == "BeforeTool" && e.Required("tool_name") == "activate_skill" {
		found.Names = []string{e.Object("tool_input").Required("name")}
	}
	return found
}

func geminiHookFiles(where workdir.Place) map[hookspec.Scope][]string {
	system := workdir.SystemFolder("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`)
	return map[hookspec.Scope][]string{
		hookspec.User:    {join(geminiHome.at(where), "settings.json")},
		hookspec.Project: {join(where.Project, ".gemini/settings.json")},
		hookspec.Managed: {cmp.Or(geminiSystemSettings.at(where), join(system, "settings.json"))},
	}
}

func geminiSwitches(where workdir.Place, _ hookspec.Scope) []hookspec.Switch {
	byScope := geminiHookFiles(where)
	files := slices.Concat(byScope[hookspec.Managed], byScope[hookspec.Project], byScope[hookspec.User])
	switches := []hookspec.Switch{{Files: files, Key: "hooksConfig.enabled", Off: false}}
	// These lists add up.
	for _, file := range files {
		switches = append(switches, hookspec.Switch{Files: []string{file}, Key: "hooksConfig.disabled", Off: geminiHookName})
	}
	return switches
}
