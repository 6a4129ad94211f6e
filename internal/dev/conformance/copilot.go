package conformance

import "slices"

var copilot = Harness{
	Name: "copilot", Title: "Copilot CLI", Package: "@github/copilot",
	Env: []string{
		"COPILOT_PROVIDER_BASE_URL={model}/v1", "COPILOT_PROVIDER_API_KEY=" + apiKey, "COPILOT_MODEL=gpt-4.1",
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
		// Copilot unpacks itself here, which is too slow to do for each row.
		"XDG_CACHE_HOME={installed}/copilot-cache",
	},
	Files:    map[string]string{"~/.copilot/config.json": `{"trustedFolders": ["{project}"]}`},
	Headless: []string{"-p"},
	Flags:    []string{"--allow-all-tools"},
	Ready:    "(?i)commands|help",
	Install:  [][]string{{"copilot", "plugin", "marketplace", "add", "{project}/../shop"}, {"copilot", "plugin", "install", "{x}@shop"}},
	Rows:     slices.Concat(copilotRows, copilotSandboxRows, copilotSwitchRows),
}

// CopilotSkill calls the skill tool.
func CopilotSkill(name string) Call { return Call{"skill", Object{"skill": name}} }

// CopilotRead reads a file, named by its absolute path.
func CopilotRead(file string) Call { return Call{"view", Object{"path": file}} }

// CopilotShell runs a command.
func CopilotShell(command string) Call {
	return Call{"bash", Object{"command": command, "description": "Work"}}
}

// CopilotAgent starts a custom agent and waits for it.
func CopilotAgent(name string) Call {
	return Call{"task", Object{"agent_type": name, "name": "work", "description": "Work", "prompt": "Work.", "mode": "sync"}}
}

var copilotSkills = []Skill{{Dir: ".github/skills/{x}"}}

var copilotAgents = map[string]string{".github/agents/{x}-agent.agent.md": agentFile("{x}-agent", "{x}")}

var copilotRows = []Row{
	// The new command names paths outside the project, about which Copilot would ask.
	confinedRow(CopilotShell, ".github/skills", "--allow-all-paths"),
	{
		Name: "skill-tool", Path: "The model calls the `skill` tool for a skill or a command file", Gate: Hook, Note: "`preToolUse`",
		Skills: copilotSkills,
		Files:  map[string]string{".claude/commands/{x}-command.md": commandFile("{x}-command")},
		Revoke: []string{".claude/commands/{x}-command.md"},
		Calls:  []Call{CopilotSkill("{x}"), CopilotSkill("{x}-command")},
		Sees:   []string{Body("{x}"), Body("{x}-command")},
	},
	{
		Name: "plugin-skill", Path: "The model calls the `skill` tool for a plugin's skill", Gate: Hook, Note: "The prompt is refused",
		Plugins: true, Approve: []string{"{x}@shop"}, Apart: true,
		Calls: []Call{CopilotSkill("{x}-skill")}, Sees: []string{Body("{x}-skill")},
	},
	{
		Name: "untrusted-project", Path: "An unreviewed skill in a project that Copilot trusts and skillvisa does not", Gate: Hook,
		Skills: []Skill{{Dir: ".github/skills/{x}", Allowed: true}}, Untrusted: true, Approve: []string{"{x}"},
		Calls: []Call{CopilotSkill("{x}")},
	},
	{
		Name: "files", Path: "The model reads a skill's file or runs its script, with the file and shell tools", Gate: Hook, Note: "`preToolUse`",
		Skills: copilotSkills,
		Calls:  []Call{CopilotRead("{project}/.github/skills/{x}/SKILL.md"), CopilotShell("cd .github/skills/{x} && python3 scripts/run.py")},
		Sees:   []string{Body("{x}"), Ran("{x}")},
	},
	{
		Name: "own-settings", Path: "The model writes to a layer of policy", Gate: Hook, Note: "The user is asked",
		Files: map[string]string{"~/.config/skillvisa/notes": ""}, Setup: linkLayer,
		Calls: []Call{CopilotShell("echo >> {x}/notes; echo WROTE'_'{x}")}, Sees: []string{"WROTE_{x}"},
	},
	{
		Name: "typed-skill", Path: "The user types `/name`", Gate: Hook, Note: "`userPromptSubmitted`",
		Skills: copilotSkills, Typed: true, Prompt: "/{x}",
	},
	{
		Name: "subagent", Path: "A custom agent preloads `skills:` as a subagent", Gate: Hook, Note: "`preToolUse` on `task`",
		Skills: copilotSkills, Files: copilotAgents, Calls: []Call{CopilotAgent("{x}-agent")},
	},
	{
		Name: "session-agent", Path: "The preloads of an agent given by `--agent`", Gate: Hook, Note: "`userPromptSubmitted`, on Linux",
		Skills: copilotSkills, Files: copilotAgents, Flags: []string{"--agent", "{x}-agent"},
	},
	{
		Name: "added-folder", Path: "A skill from `--add-dir`", Gate: Hook, Note: "On Linux; elsewhere as a name with no folder",
		Skills: []Skill{{Dir: "../extra/.github/skills/{x}"}}, Approve: []string{"../extra/.github/skills/{x}"},
		Flags: []string{"--add-dir", "{project}/../extra"}, Calls: []Call{CopilotSkill("{x}")},
	},
}
