package conformance

import "slices"

// pluginRows show that a denied plugin does not act. approve names the allowed one, sees what it shows the model, and marks what it runs.
func pluginRows(approve string, sees, marks []string) []Row {
	row := func(name, path string, gate Gate) Row {
		return Row{Name: name, Path: path, Gate: gate, Plugins: true, Approve: []string{approve}, Sees: sees, Marks: marks}
	}
	const acts = "A plugin's hooks, servers, start-up text and descriptions"
	// The denied case comes first and is refused. The control is the session after the restart.
	unsettled := row("plugin-hook", "A plugin's start-up text and descriptions, without `enforce` or `exec`", Hook)
	unsettled.Marks, unsettled.Apart, unsettled.Note = nil, true, "Prompts are refused until a restart. Its hooks and servers run in that one session"
	return []Row{row("plugin-enforce", acts, Enforce), row("plugin-exec", acts, Exec), unsettled}
}

// hiddenRow shows that the model is not told of a denied skill.
func hiddenRow(project, user string, listed func(name string) string) Row {
	return Row{
		Name: "description", Path: "The description of a skill of the project or the user", Gate: Enforce,
		Skills: []Skill{{Dir: project + "/{x}"}, {Dir: user + "/{x}-user"}}, Sees: []string{listed("{x}"), listed("{x}-user")},
	}
}

// turnedOnRow shows that a project's settings do not bring a denied plugin back.
func turnedOnRow(file string, like Row) Row {
	like.Name, like.Path = "plugin-project", "A plugin that the project's settings switch on"
	like.Files = map[string]string{file: `{"enabledPlugins": {"{x}@shop": true}}`}
	return like
}

// managedRow shows that the administrator's switch holds against the project's settings.
func managedRow(files map[string]string, like Row) Row {
	like.Name, like.Path = "plugin-managed", "A plugin that the project's settings switch on"
	like.Files, like.Gate = files, ManagedEnforce
	return like
}

// codexListed is how Codex lists a skill to a model that it does not know: with no description.
func codexListed(name string) string { return "/" + name + "/SKILL.md" }

var (
	pluginText  = []string{Context("{x}"), Description("{x}-skill")}
	pluginMarks = []string{"{x}-hook", "{x}-mcp"}

	claudePluginRows  = pluginRows("{x}@shop", pluginText, pluginMarks)
	codexPluginRows   = pluginRows("{x}@shop", []string{Context("{x}"), codexListed("{x}-skill")}, pluginMarks)
	copilotPluginRows = pluginRows("{x}@shop", pluginText[1:], pluginMarks)

	claudeSwitchRows = append(slices.Clip(claudePluginRows),
		Row{
			Name: "plugin-dir-exec", Path: "The hooks, servers and start-up text of a plugin from `--plugin-dir`", Gate: Exec, Note: "The harness does not start",
			Files: PluginFiles(), Approve: []string{"../shop/{x}"}, Flags: []string{"--plugin-dir", "{project}/../shop/{x}"}, Sees: pluginText, Marks: pluginMarks,
		},
		turnedOnRow(".claude/settings.json", claudePluginRows[1]),
		managedRow(map[string]string{".claude/settings.local.json": `{"enabledPlugins": {"{x}@shop": true}}`}, claudePluginRows[0]),
		hiddenRow(".claude/skills", "~/.claude/skills", Description))
	codexSwitchRows = append(slices.Clip(codexPluginRows),
		managedRow(map[string]string{".codex/config.toml": "plugins.\"bad@shop\".enabled = true\n"}, codexPluginRows[0]),
		hiddenRow(".agents/skills", "~/.agents/skills", codexListed))
	geminiSwitchRows  = append(pluginRows("{x}", pluginText, pluginMarks), hiddenRow(".gemini/skills", "~/.gemini/skills", Description))
	copilotSwitchRows = append(slices.Clip(copilotPluginRows),
		turnedOnRow(".github/copilot/settings.json", copilotPluginRows[1]),
		hiddenRow(".github/skills", "~/.copilot/skills", Description))
	opencodeSwitchRows = []Row{hiddenRow(".opencode/skills", "~/.config/opencode/skills", Description)}
)
