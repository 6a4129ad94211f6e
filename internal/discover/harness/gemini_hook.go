package harness

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

var geminiHook = hookspec.Hook{
	Triggers: []hookspec.Trigger{
		{Event: "BeforeTool", Matcher: "^(activate_skill|read_file|read_many_files|grep_search|run_shell_command|write_file|replace)$", Probe: func(name, _ string) hookspec.Object {
			return hookspec.Object{"tool_name": "activate_skill", "tool_input": hookspec.Object{"name": name}}
		}},
		{Event: "BeforeAgent", Probe: func(_, folder string) hookspec.Object {
			return hookspec.Object{"prompt": geminiAttachment + join(folder, "SKILL.md") + ":"}
		}},
		{Event: "SessionStart"},
	},
	Parse:         parseGemini,
	StartVariable: "GEMINI_PROJECT_DIR",
	Refuse:        func(_, reason string) hookspec.Object { return hookspec.Object{"decision": "deny", "reason": reason} },
	Ask: func(_, question string) hookspec.Object {
		return hookspec.Object{"decision": "ask", "systemMessage": question}
	},
	Tell: systemMessage,
	Rewrite: func(e *hookspec.Event, command string) hookspec.Object {
		return eventOutput("BeforeTool", hookspec.Object{"tool_input": e.Object("tool_input").With("command", command)})
	},
	Files: geminiHookFiles,
	Handler: func(argv []string) hookspec.Handler {
		line := hookspec.OnWindows(hookspec.PowerShell, hookspec.POSIXOrBlock)(argv)
		return hookspec.Handler{Type: "command", Name: geminiHookName, Command: line, Timeout: hookspec.TimeoutSeconds * 1000}
	},
	Grouped:   true,
	Comments:  true,
	Extension: geminiExtension,
	Pin: func(where workdir.Place) hookspec.Pin {
		return hookspec.Pin{File: geminiHookFiles(where)[hookspec.Managed][0], Table: "hooksConfig", Key: "enabled"}
	},
	Switches: geminiSwitches,
	Notes: map[hookspec.Scope]string{
		hookspec.User:    `A repository that you trust can switch this hook off with "hooksConfig.enabled"; one installed with --managed is immune.`,
		hookspec.Project: geminiUntrusted,
		hookspec.Managed: geminiUntrusted,
	},
}

const geminiUntrusted = "In a folder that is not trusted, Gemini CLI runs only the hook that each user installs with: skillvisa hook install gemini"

// geminiHookName names the extension, and begins the name under which Gemini CLI lists the hook.
const geminiHookName = "skillvisa"

// geminiAttachment begins the line before each file that an @path has put into a prompt.
const geminiAttachment = "Content from @"

func geminiExtension(where workdir.Place) hookspec.Extension {
	folder := join(geminiHome.at(where), "extensions", geminiHookName)
	return hookspec.Extension{
		Hooks: join(folder, "hooks", "hooks.json"), Manifest: join(folder, "gemini-extension.json"),
		Content: `{"name": "` + geminiHookName + `", "version": "1.0.0"}` + "\n",
	}
}

// holdsOnlyOurHook reports whether the extension of our name does nothing but repeat hooks from the user's settings.
// Anyone can give an extension that name, so one that holds more is judged like any other.
func holdsOnlyOurHook(where workdir.Place) bool {
	extension := geminiExtension(where)
	top, _ := os.ReadDir(filepath.Dir(extension.Manifest))
	below, _ := os.ReadDir(filepath.Dir(extension.Hooks))
	manifest, _ := safefs.ReadFile(extension.Manifest, maxSettingsBytes)
	var copied, settings object
	if len(top) != 2 || len(below) != 1 || string(manifest) != extension.Content ||
		!readQuietly(extension.Hooks, &copied) || !readQuietly(geminiHookFiles(where)[hookspec.User][0], &settings) {
		return false
	}
	for event := range copied.object("hooks") {
		for _, group := range copied.object("hooks").objects(event) {
			if !slices.ContainsFunc(settings.object("hooks").objects(event), func(own object) bool { return hashSorted(own) == hashSorted(group) }) {
				return false
			}
		}
	}
	return true
}

func parseGemini(e *hookspec.Event) hookspec.Request {
	found := claudeRequest(e)
	switch found.Event {
	case "BeforeAgent":
		found.Moment = hookspec.Prompt
		for line := range strings.Lines(e.Text("prompt")) {
			if file, ok := strings.CutPrefix(strings.TrimSpace(line), geminiAttachment); ok {
				found.Reads = append(found.Reads, strings.TrimSuffix(file, ":"))
			}
		}
	case "BeforeTool":
		parseGeminiTool(e, &found)
	}
	return found
}

func parseGeminiTool(e *hookspec.Event, found *hookspec.Request) {
	switch e.Required("tool_name") {
	case "activate_skill":
		found.Names = []string{e.Object("tool_input").Required("name")}
	case "read_file":
		found.Reads = []string{e.Object("tool_input").Required("file_path")}
	case "read_many_files":
		found.Reads = e.Object("tool_input").Texts("include")
	case "grep_search":
		found.Reads = []string{cmp.Or(e.Object("tool_input").Optional("dir_path"), ".")}
	case "run_shell_command":
		input := e.Object("tool_input")
		found.Command, found.CommandDir = input.Text("command"), input.Optional("dir_path")
	case "write_file", "replace":
		found.Writes = []string{e.Object("tool_input").Required("file_path")}
	}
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
		switches = append(switches, hookspec.Switch{Files: []string{file}, Key: "hooksConfig.disabled", ByName: true})
	}
	return switches
}
