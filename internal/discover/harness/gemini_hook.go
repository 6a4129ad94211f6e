package harness

import (
	"cmp"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

var geminiHook = hookspec.Hook{
	Triggers: []hookspec.Trigger{{Event: "BeforeTool", Matcher: "^activate_skill$", Probe: func(name, _ string) hookspec.Object {
		return hookspec.Object{"tool_name": "activate_skill", "tool_input": hookspec.Object{"name": name}}
	}}},
	Parse:         parseGemini,
	Refuse:        func(_, reason string) any { return hookspec.Object{"decision": "deny", "reason": reason} },
	Ask:           func(_, question string) any { return hookspec.Object{"decision": "ask", "systemMessage": question} },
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
}

// geminiHookName is the name under which Gemini CLI lists the hook, and by which it can be disabled.
const geminiHookName = "skillvisa"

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
