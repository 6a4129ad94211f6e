package harness

import (
	"cmp"
	"html"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
)

var copilotHook = hookspec.Hook{
	Triggers: []hookspec.Trigger{
		{Event: "preToolUse", Matcher: "skill|task|view|grep|rg|bash|powershell|create|edit|apply_patch", Probe: func(name, _ string) hookspec.Object {
			return hookspec.Object{"toolName": "skill", "toolArgs": hookspec.Object{"skill": name}}
		}},
		{Event: "userPromptSubmitted", Probe: func(name, _ string) hookspec.Object { return hookspec.Object{"prompt": copilotContext + name + `">`} }},
		{Event: "sessionStart"},
	},
	Parse:         parseCopilot,
	StartVariable: "COPILOT_PROJECT_DIR",
	Refuse: func(eventName, reason string) hookspec.Object {
		if eventName == "userPromptSubmitted" {
			return hookspec.Object{"decision": "block", "reason": reason}
		}
		return hookspec.Object{"permissionDecision": "deny", "permissionDecisionReason": reason}
	},
	Ask: func(_, question string) hookspec.Object {
		return hookspec.Object{"permissionDecision": "ask", "permissionDecisionReason": question}
	},
	Tell: func(text string, refused bool) hookspec.Object {
		// A line of progress is shown and then dropped, so it cannot carry a decision.
		if refused {
			return nil
		}
		return hookspec.Object{"type": "progress", "message": text}
	},
	Rewrite: func(e *hookspec.Event, command string) hookspec.Object {
		_, argumentsKey := copilotKeys(e)
		return hookspec.Object{"modifiedArgs": e.Object(argumentsKey).With("command", command)}
	},
	Files: copilotHookFiles,
	Handler: func(argv []string) hookspec.Handler {
		return hookspec.OnWindows(
			hookspec.Handler{Type: "command", PowerShell: hookspec.PowerShell(argv), TimeoutSec: hookspec.TimeoutSeconds},
			hookspec.Handler{Type: "command", Bash: hookspec.POSIXOrBlock(argv), TimeoutSec: hookspec.TimeoutSeconds})
	},
	Switches: copilotSwitches,
	Notes:    map[hookspec.Scope]string{hookspec.User: copilotNote, hookspec.Project: copilotNote},
}

const copilotNote = projectCanDisable + " Under --sandbox it refuses every skill until " + CopilotExposure + " lists skillvisa's layers."

// CopilotExposure is the setting that shows a folder to hooks in Copilot's sandbox.
const CopilotExposure = "sandbox.userPolicy.filesystem.readonlyPaths in ~/.copilot/settings.json"

// copilotContext begins each skill that Copilot has put into a prompt: one that was typed, or that a subagent preloads.
const copilotContext = `<skill-context name="`

func copilotKeys(e *hookspec.Event) (tool, arguments string) {
	if e.Has("tool_name") {
		return "tool_name", "tool_input"
	}
	return "toolName", "toolArgs"
}

// parseCopilot reads both of its spellings. The camel-case one carries no event name, so the fields tell the events apart.
func parseCopilot(e *hookspec.Event) hookspec.Request {
	found := hookspec.Request{Session: cmp.Or(e.Optional("sessionId"), e.Optional("session_id")), Dirs: []string{e.Optional("cwd")}}
	toolKey, _ := copilotKeys(e)
	switch name := strings.ToLower(e.Optional("hook_event_name")); {
	case strings.HasPrefix(name, "userpromptsubmit"), name == "" && !e.Has(toolKey) && e.Has("prompt"):
		found.Event, found.Moment, found.Prompt, found.Attaches = "userPromptSubmitted", hookspec.Prompt, e.Text("prompt"), true
		for _, rest := range strings.Split(found.Prompt, copilotContext)[1:] {
			name, _, _ := strings.Cut(rest, `"`)
			found.Names = append(found.Names, html.UnescapeString(name))
		}
	case name == "sessionstart", name == "" && !e.Has(toolKey) && e.Has("source"):
		found.Event, found.Moment = "sessionStart", hookspec.SessionStart
	case name == "pretooluse", name == "":
		found.Event = "preToolUse"
		parseCopilotTool(e, &found)
	}
	return found
}

func parseCopilotTool(e *hookspec.Event, found *hookspec.Request) {
	toolKey, argumentsKey := copilotKeys(e)
	switch strings.ToLower(e.Required(toolKey)) {
	case "skill":
		found.Names = []string{strings.TrimFunc(e.Object(argumentsKey).Required("skill"), manifest.IsSpace)}
	case "task":
		found.Agents = e.Object(argumentsKey).Texts("agent_type")
	case "view":
		found.Reads = []string{e.Object(argumentsKey).Required("path")}
	case "grep", "rg":
		if found.Reads = e.Object(argumentsKey).Texts("paths"); len(found.Reads) == 0 {
			found.Reads = []string{"."}
		}
	case "bash", "powershell":
		found.Command = e.Object(argumentsKey).Text("command")
	case "create", "edit":
		found.Writes = []string{e.Object(argumentsKey).Required("path")}
	case "apply_patch":
		found.Writes = PatchedFiles(e.AllText(argumentsKey))
	}
}

func copilotHookFiles(where workdir.Place) map[hookspec.Scope][]string {
	system := workdir.SystemFolder("/etc/github-copilot", "/etc/github-copilot", `C:\ProgramData\GitHub\Copilot`)
	return map[hookspec.Scope][]string{
		hookspec.User:    {join(copilotHome.at(where), "hooks", hookspec.OwnFile)},
		hookspec.Project: {join(where.Project, ".github/hooks", hookspec.OwnFile)},
		hookspec.Managed: {join(system, "policy.d", hookspec.OwnFile)},
	}
}

func copilotSwitches(where workdir.Place, scope hookspec.Scope) []hookspec.Switch {
	switches := []hookspec.Switch{{Files: copilotHookFiles(where)[scope], Key: "disableAllHooks", Off: true}}
	if scope == hookspec.Managed {
		return switches
	}
	project := join(where.Project, ".github/copilot")
	files := []string{join(project, "settings.local.json"), join(project, "settings.json"), join(copilotHome.at(where), "settings.json")}
	return append(switches, hookspec.Switch{Files: files, Key: "disableAllHooks", Off: true})
}
