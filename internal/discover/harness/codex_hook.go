package harness

import (
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

var codexHook = hookspec.Hook{
	Triggers: []hookspec.Trigger{
		{Event: "UserPromptSubmit", Probe: func(name, _ string) hookspec.Object { return hookspec.Object{"prompt": "$" + name} }},
		{Event: "PreToolUse", Matcher: "Bash", Probe: func(_, folder string) hookspec.Object {
			return hookspec.Object{"tool_name": "Bash", "tool_input": hookspec.Object{"command": hookspec.POSIX([]string{"cat", join(folder, "SKILL.md")})}}
		}},
	},
	Parse:  parseCodex,
	Refuse: refuseAsClaude,
	Files: func(where workdir.Place) map[hookspec.Scope][]string {
		return map[hookspec.Scope][]string{
			hookspec.User:    {join(codexHome.at(where), "hooks.json")},
			hookspec.Project: {join(where.Project, ".codex/hooks.json")},
			hookspec.Managed: {join(codexManaged(), "hooks.json")},
		}
	},
	Handler: func(argv []string) hookspec.Handler {
		line := hookspec.OnWindows(hookspec.CommandPrompt, hookspec.POSIXOrBlock)(argv)
		return hookspec.Handler{Type: "command", Command: line, Timeout: hookspec.TimeoutSeconds}
	},
	Grouped:  true,
	Switches: codexSwitches,
	Note:     "Codex runs this hook only after you approve it with /hooks, and asks again whenever it changes.",
}

func parseCodex(e *hookspec.Event) hookspec.Request {
	found := hookspec.Request{Dirs: []string{e.Optional("cwd")}}
	switch e.Required("hook_event_name") {
	case "UserPromptSubmit":
		found.Prompt, found.Sigils = e.Text("prompt"), "$"
	case "PreToolUse":
		if e.Required("tool_name") == "Bash" {
			input := e.Object("tool_input")
			found.Command, found.CommandDir = input.Command("command"), input.Optional("workdir")
		}
	}
	return found
}

func codexSwitches(where workdir.Place, scope hookspec.Scope) []hookspec.Switch {
	files := []string{
		join(codexManaged(), "requirements.toml"), join(where.Project, ".codex/config.toml"),
		join(codexHome.at(where), "config.toml"), join(codexManaged(), "config.toml"),
	}
	switches := []hookspec.Switch{{Files: files, Key: "features.hooks", Off: false}, {Files: files, Key: "features.codex_hooks", Off: false}}
	if scope == hookspec.Managed {
		return switches
	}
	return append(switches, hookspec.Switch{Files: files[:1], Key: "allow_managed_hooks_only", Off: true})
}
