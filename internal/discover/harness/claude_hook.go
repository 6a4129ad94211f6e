package harness

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
)

var claudeHook = hookspec.Hook{
	Triggers: []hookspec.Trigger{
		{Event: "PreToolUse", Matcher: "Skill|Agent|Task", Probe: func(name, _ string) hookspec.Object {
			return hookspec.Object{"tool_name": "Skill", "tool_input": hookspec.Object{"skill": name}}
		}},
		{Event: "UserPromptExpansion", Probe: func(name, _ string) hookspec.Object { return hookspec.Object{"command_name": name} }},
		{Event: "PreSkillShellCommand", Probe: func(name, _ string) hookspec.Object { return hookspec.Object{"command_name": name} }},
	},
	Parse:  parseClaude,
	Refuse: refuseAsClaude,
	Ask: func(eventName, question string) any {
		if eventName != "PreToolUse" {
			return nil
		}
		return toolDecision(eventName, "ask", question)
	},
	StartVariable: "CLAUDE_PROJECT_DIR",
	Files:         claudeHookFiles,
	Handler: func(argv []string) hookspec.Handler {
		line := hookspec.OnWindows(hookspec.POSIX, hookspec.POSIXOrBlock)(argv)
		return hookspec.Handler{Type: "command", Command: line, Timeout: hookspec.TimeoutSeconds, OnFailure: "block"}
	},
	Grouped:  true,
	Switches: claudeSwitches,
	Note:     `A repository can switch this hook off with "disableAllHooks"; one installed with --managed is immune.`,
}

func parseClaude(e *hookspec.Event) hookspec.Request {
	found := hookspec.Request{Dirs: []string{e.Optional("cwd")}}
	switch e.Required("hook_event_name") {
	case "PreToolUse":
		switch e.Required("tool_name") {
		case "Skill":
			found.Names = []string{e.Object("tool_input").Required("skill")}
		case "Agent", "Task":
			found.Agents = []string{cmp.Or(e.Object("tool_input").Optional("subagent_type"), claudeDefaultAgent)}
		}
	case "UserPromptExpansion":
		// Neither an MCP server's prompt nor a command such as /init is a skill.
		if e.Optional("expansion_type") != "mcp_prompt" && e.Optional("command_source") != "builtin" {
			found.Names = []string{e.Required("command_name")}
		}
	case "PreSkillShellCommand":
		found.Names = []string{e.Required("command_name")}
	}
	for i, name := range found.Names {
		found.Names[i] = strings.TrimPrefix(strings.TrimFunc(name, manifest.IsSpace), "/")
	}
	return found
}

// refuseAsClaude also serves Codex. Neither kind of event heeds the other's refusal.
func refuseAsClaude(eventName, reason string) any {
	if eventName != "PreToolUse" && eventName != "PreSkillShellCommand" {
		return hookspec.Object{"decision": "block", "reason": reason}
	}
	return toolDecision(eventName, "deny", reason)
}

func toolDecision(eventName, decision, reason string) any {
	return hookspec.Object{"hookSpecificOutput": hookspec.Object{
		"hookEventName":            eventName,
		"permissionDecision":       decision,
		"permissionDecisionReason": reason,
	}}
}

func claudeHookFiles(where workdir.Place) map[hookspec.Scope][]string {
	return map[hookspec.Scope][]string{
		hookspec.User:    {join(claudeHome.at(where), "settings.json")},
		hookspec.Project: {join(where.Project, ".claude/settings.json"), join(where.Project, ".claude/settings.local.json")},
		hookspec.Managed: {join(claudeManaged(), "managed-settings.d", hookspec.OwnFile), join(claudeManaged(), "managed-settings.json")},
	}
}

func claudeSwitches(where workdir.Place, scope hookspec.Scope) []hookspec.Switch {
	var managed []string
	names, _ := fs.Glob(os.DirFS(claudeManaged()), "managed-settings.d/*.json")
	for _, name := range slices.Backward(append([]string{"managed-settings.json"}, names...)) {
		managed = append(managed, join(claudeManaged(), name))
	}
	if scope == hookspec.Managed {
		return []hookspec.Switch{{Files: managed, Key: "disableAllHooks", Off: true}}
	}
	files := claudeHookFiles(where)
	return []hookspec.Switch{
		{Files: managed, Key: "allowManagedHooksOnly", Off: true},
		{Files: append(managed, files[hookspec.Project][1], files[hookspec.Project][0], files[hookspec.User][0]), Key: "disableAllHooks", Off: true},
	}
}
