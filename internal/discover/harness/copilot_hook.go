package harness

import (
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
)

var copilotHook = hookspec.Hook{
	Triggers: []hookspec.Trigger{{Event: "preToolUse", Matcher: "skill", Probe: func(name, _ string) hookspec.Object {
		return hookspec.Object{"toolName": "skill", "toolArgs": hookspec.Object{"skill": name}}
	}}},
	Parse: parseCopilot,
	Refuse: func(_, reason string) any {
		return hookspec.Object{"permissionDecision": "deny", "permissionDecisionReason": reason}
	},
	Ask: func(_, question string) any {
		return hookspec.Object{"permissionDecision": "ask", "permissionDecisionReason": question}
	},
	Files: copilotHookFiles,
	Handler: func(argv []string) hookspec.Handler {
		return hookspec.OnWindows(
			hookspec.Handler{Type: "command", PowerShell: hookspec.PowerShell(argv), TimeoutSec: hookspec.TimeoutSeconds},
			hookspec.Handler{Type: "command", Bash: hookspec.POSIXOrBlock(argv), TimeoutSec: hookspec.TimeoutSeconds})
	},
	Switches: copilotSwitches,
	Note:     `A repository can switch this hook off with "disableAllHooks"; one installed with --managed is immune.`,
}

// parseCopilot reads both of its spellings. The camel-case one carries no event name.
func parseCopilot(e *hookspec.Event) hookspec.Request {
	found := hookspec.Request{Dirs: []string{e.Optional("cwd")}}
	toolKey, argumentsKey := "toolName", "toolArgs"
	if name := e.Optional("hook_event_name"); name != "" && !strings.EqualFold(name, "PreToolUse") {
		return found
	}
	if e.Has("tool_name") {
		toolKey, argumentsKey = "tool_name", "tool_input"
	}
	if strings.EqualFold(e.Required(toolKey), "skill") {
		found.Names = []string{strings.TrimFunc(e.Object(argumentsKey).Required("skill"), manifest.IsSpace)}
	}
	return found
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
