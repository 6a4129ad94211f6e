package harness

import (
	"cmp"
	_ "embed" // for the plugin's source
	"net/url"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

// openCodePlugin passes OpenCode's in-process events to the hook, in a form like that of Claude Code's.
//
//go:embed opencode_plugin.js
var openCodePlugin string

var openCodeHook = hookspec.Hook{
	Triggers: []hookspec.Trigger{
		{Event: "tool.execute.before", Probe: func(name, _ string) hookspec.Object {
			return hookspec.Object{"tool_name": "skill", "tool_input": hookspec.Object{"name": name}}
		}},
		{Event: "command.execute.before", Probe: func(name, _ string) hookspec.Object { return hookspec.Object{"command_name": name} }},
		{Event: "chat.message", Probe: func(_, folder string) hookspec.Object {
			return hookspec.Object{"files": []string{join(folder, "SKILL.md")}}
		}},
		{Event: "config"},
	},
	Parse:   parseOpenCode,
	Refuse:  func(_, reason string) hookspec.Object { return hookspec.Object{"refusal": reason} },
	Tell:    systemMessage,
	Rewrite: func(_ *hookspec.Event, command string) hookspec.Object { return hookspec.Object{"command": command} },
	Hide:    func(names []string) hookspec.Object { return hookspec.Object{"denied": names} },
	Files: func(where workdir.Place) map[hookspec.Scope][]string {
		return map[hookspec.Scope][]string{
			hookspec.User:    {join(openCodeHome.at(where), "plugins", "skillvisa.js")},
			hookspec.Project: {join(where.Project, ".opencode", "plugins", "skillvisa.js")},
		}
	},
	Module: openCodePlugin,
	Notes:  map[hookspec.Scope]string{hookspec.User: openCodeNote, hookspec.Project: openCodeNote},
}

const openCodeNote = "OpenCode loads the hook when it next starts, unless it is started with --pure."

func parseOpenCode(e *hookspec.Event) hookspec.Request {
	found := claudeRequest(e)
	switch found.Event {
	case "config":
		found.Moment = hookspec.SessionStart
	case "command.execute.before":
		found.Moment, found.Typed = hookspec.Prompt, e.Required("command_name")
	case "chat.message":
		found.Moment = hookspec.Prompt
		for _, file := range e.List("files") {
			if address, err := url.Parse(file); err == nil && address.Scheme == "file" {
				file = hookspec.WithoutSlashBeforeDrive(address.Path)
			}
			found.Reads = append(found.Reads, file)
		}
	case "tool.execute.before":
		parseOpenCodeTool(e, &found)
	}
	return found
}

func parseOpenCodeTool(e *hookspec.Event, found *hookspec.Request) {
	switch e.Required("tool_name") {
	case "skill":
		found.Names = []string{e.Object("tool_input").Required("name")}
	case "read":
		found.Reads = []string{e.Object("tool_input").Required("filePath")}
	case "grep":
		found.Reads = []string{cmp.Or(e.Object("tool_input").Optional("path"), ".")}
	case "bash":
		input := e.Object("tool_input")
		found.Command, found.CommandDir = input.Text("command"), input.Optional("workdir")
	case "edit", "write":
		found.Writes = []string{e.Object("tool_input").Required("filePath")}
	case "apply_patch":
		found.Writes = PatchedFiles(e.AllText("tool_input"))
	}
}
