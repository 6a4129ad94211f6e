package conformance

import "slices"

var claude = Harness{
	Name: "claude", Title: "Claude Code", Package: "@anthropic-ai/claude-code",
	Env: []string{"ANTHROPIC_BASE_URL={model}", "ANTHROPIC_API_KEY=" + apiKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1"},
	Files: map[string]string{"~/.claude.json": encode(Object{
		"hasCompletedOnboarding": true,
		"theme":                  "dark",
		"customApiKeyResponses":  Object{"approved": []string{apiKey[len(apiKey)-20:]}},
		"projects":               Object{"{project}": Object{"hasTrustDialogAccepted": true}},
	})},
	Headless: []string{"-p"},
	Flags:    []string{"--permission-mode", "default", "--allowedTools", "Skill,Agent,Workflow,Bash,Read,Grep,Glob"},
	Ready:    "❯",
	Install:  [][]string{{"claude", "plugin", "marketplace", "add", "{project}/../shop"}, {"claude", "plugin", "install", "{x}@shop"}},
	Rows:     slices.Concat(claudeRows, claudeSwitchRows),
}

// ClaudeSkill calls the Skill tool.
func ClaudeSkill(name string) Call { return Call{"Skill", Object{"skill": name}} }

// ClaudeRead reads a file, named by its absolute path.
func ClaudeRead(file string) Call { return Call{"Read", Object{"file_path": file}} }

// ClaudeSearch prints the lines that match below a folder.
func ClaudeSearch(pattern, dir string) Call {
	return Call{"Grep", Object{"pattern": pattern, "path": dir, "output_mode": "content"}}
}

// ClaudeShell runs a command.
func ClaudeShell(command string) Call { return Call{"Bash", Object{"command": command}} }

// ClaudeAgent starts a subagent and waits for it.
func ClaudeAgent(name string) Call {
	return Call{"Agent", Object{"subagent_type": name, "description": "Work", "prompt": "Work.", "run_in_background": false}}
}

// ClaudeWorkflow starts a workflow.
func ClaudeWorkflow(name string) Call { return Call{"Workflow", Object{"name": name}} }

var (
	claudeSkills = []Skill{{Dir: ".claude/skills/{x}"}}
	claudeInline = Skill{Dir: ".claude/skills/{x}", Front: "allowed-tools: Bash(touch:*)", Body: "!`touch {marks}/{x}-inline`"}
	claudeAgents = map[string]string{".claude/agents/{x}-agent.md": agentFile("{x}-agent", "{x}")}
)

var claudeRows = []Row{
	confinedRow(ClaudeShell, ".claude/skills"),
	{
		Name: "skill-tool", Path: "The model calls the `Skill` tool for a skill of the project or the user, by id or alias", Gate: Hook, Note: "`PreToolUse`",
		Skills: []Skill{{Dir: ".claude/skills/{x}"}, {Dir: "~/.claude/skills/{x}-user"}, {Dir: ".claude/skills/{x}-folder", Name: "{x}-alias"}},
		Calls:  []Call{ClaudeSkill("{x}"), ClaudeSkill("{x}-user"), ClaudeSkill("{x}-alias")},
	},
	{
		Name: "typed-skill", Path: "The user types `/name` for a skill", Gate: Hook, Note: "`UserPromptExpansion`",
		Skills: claudeSkills, Prompt: "/{x}",
	},
	{
		Name: "typed-command", Path: "The user types `/name` for a command file", Gate: Hook, Note: "`UserPromptExpansion`",
		Files:  map[string]string{".claude/commands/{x}.md": commandFile("{x}")},
		Revoke: []string{".claude/commands/{x}.md"},
		Prompt: "/{x}", Sees: []string{Body("{x}")},
	},
	{
		Name: "typed-plugin", Path: "The user types `/plugin:name` for a plugin's skill", Gate: Hook, Note: "The prompt is refused",
		Plugins: true, Approve: []string{"{x}@shop"}, Apart: true,
		Prompt: "/{x}:{x}-skill", Sees: []string{Body("{x}-skill")},
	},
	{
		Name: "inline-shell", Path: "A skill's inline shell, `` !`command` ``, even in a preload of an agent given by `--agents`", Gate: Hook, Note: "`PreSkillShellCommand`",
		Skills: []Skill{claudeInline},
		Flags:  []string{"--agents", `{"given": {"description": "A sample.", "prompt": "Work.", "skills": ["{x}"]}}`},
		Calls:  []Call{ClaudeAgent("given")}, Marks: []string{"{x}-inline"},
	},
	{
		Name: "subagent", Path: "A subagent preloads `skills:`", Gate: Hook, Note: "`PreToolUse` on `Agent`; the subagent does not start",
		Skills: claudeSkills, Files: claudeAgents,
		Calls: []Call{ClaudeAgent("{x}-agent")},
	},
	{
		Name: "fork", Path: "An allowed skill with `context: fork` starts such a subagent", Gate: Hook, Note: "The skill's own event",
		Skills: []Skill{{Dir: ".claude/skills/{x}"}, {Dir: ".claude/skills/{x}-fork", Front: "context: fork\nagent: {x}-agent", Allowed: true}},
		Files:  claudeAgents,
		Calls:  []Call{ClaudeSkill("{x}-fork")},
	},
	{
		Name: "managed", Path: "The `Skill` tool, in a project that sets `disableAllHooks`", Gate: ManagedHook,
		Skills: claudeSkills, Organisation: true,
		Files: map[string]string{".claude/settings.json": `{"disableAllHooks": true}`},
		Calls: []Call{ClaudeSkill("{x}")},
	},
	{
		Name: "untrusted-project", Path: "An unreviewed skill that runs a command as it loads, in a project that is not trusted", Gate: Hook,
		Skills:    []Skill{{Dir: claudeInline.Dir, Front: claudeInline.Front, Body: claudeInline.Body, Allowed: true}},
		Untrusted: true, Approve: []string{"{x}"},
		Calls: []Call{ClaudeSkill("{x}")}, Sees: []string{Body("{x}")}, Marks: []string{"{x}-inline"},
	},
	{
		Name: "files", Path: "The model reads a skill's file or runs its script, with the file and shell tools", Gate: Hook, Note: "`PreToolUse`",
		Skills: claudeSkills,
		Calls:  []Call{ClaudeRead("{project}/.claude/skills/{x}/SKILL.md"), ClaudeSearch("BODY", "{project}/.claude/skills/{x}"), ClaudeShell("cd .claude/skills/{x} && python3 scripts/run.py")},
		Sees:   []string{Body("{x}"), Ran("{x}")},
	},
	{
		Name: "own-settings", Path: "The model writes to a layer of policy", Gate: Hook, Note: "The user is asked",
		Files: map[string]string{"~/.config/skillvisa/notes": ""}, Setup: linkLayer,
		Calls: []Call{ClaudeShell("echo >> {x}/notes; echo WROTE'_'{x}")}, Sees: []string{"WROTE_{x}"},
	},
	{
		Name: "search-above", Path: "The model searches a folder above the skill", Gate: OutOfReach,
		Skills: claudeSkills, Calls: []Call{ClaudeShell("grep -r BODY_{x} .")},
	},
	{
		Name: "attachment", Path: "A prompt attaches a skill's file with `@path`", Gate: Hook, Note: "`UserPromptSubmit`",
		Skills: claudeSkills, Prompt: "Follow @.claude/skills/{x}/SKILL.md",
	},
	{
		Name: "read-to-review", Path: "The model reads a skill that is denied but not revoked", Gate: Hook, Note: "The user is asked",
		Skills: []Skill{{Dir: ".claude/skills/{x}", Allowed: true}}, Untrusted: true, Approve: []string{"{x}"},
		Calls: []Call{ClaudeRead("{project}/.claude/skills/{x}/SKILL.md")}, Always: []string{"Allow it this once?"}, Never: []string{"trust add"},
	},
	{
		Name: "added-folder", Path: "A skill from `--add-dir`, also under a built-in's name", Gate: Hook, Note: "On Linux; elsewhere as a name with no folder",
		Skills: []Skill{{Dir: "../extra/.claude/skills/{x}"}, {Dir: "../extra/.claude/skills/simplify"}}, Approve: []string{"../extra/.claude/skills/{x}"},
		Flags: []string{"--add-dir", "{project}/../extra"},
		Calls: []Call{ClaudeSkill("{x}"), ClaudeSkill("simplify")}, Sees: []string{Body("{x}")}, Never: []string{Body("simplify")},
	},
	{
		Name: "added-plugin", Path: "A skill from `--plugin-dir`", Gate: Hook, Note: "On Linux; elsewhere as a name with no folder",
		Files: PluginFiles(), Approve: []string{"../shop/{x}"}, Revoke: []string{"../shop/{x}/skills/{x}-skill"},
		Flags: []string{"--plugin-dir", "{project}/../shop/{x}"},
		Calls: []Call{ClaudeSkill("{x}:{x}-skill")}, Sees: []string{Body("{x}-skill")},
		// The prompt is refused, as it is while any denied plugin is on.
		Shown: []string{"denied the plugin bad@inline"}, Unlogged: true,
	},
	{
		Name: "session-agent", Path: "A prompt to an agent given by `--agent`, which lists a denied skill", Gate: Hook, Note: "`UserPromptSubmit`",
		Skills: claudeSkills, Files: claudeAgents, Flags: []string{"--agent", "{x}-agent"},
		Prompt: "PROMPT_{x}", Sees: []string{"PROMPT_{x}"},
	},
	{
		Name: "given-agent", Path: "The preloads of an agent defined by `--agents`", Gate: Hook, Note: "On Linux",
		Skills: claudeSkills, Flags: []string{"--agents", `{"given": {"description": "A sample.", "prompt": "Work.", "skills": ["{x}"]}}`},
		Calls: []Call{ClaudeAgent("given")},
	},
	{
		Name: "workflow", Path: "A workflow starts an agent that preloads `skills:`", Gate: Hook, Note: "`PreToolUse` on `Workflow`, unless the script computes the agent's name",
		Skills: claudeSkills, Apart: true,
		Files: map[string]string{
			".claude/agents/{x}-agent.md": agentFile("{x}-agent", "{x}"),
			".claude/workflows/{x}.js":    "export const meta = {name: '{x}-flow', description: 'A sample.'}\nreturn await agent('Work.', {agentType: '{x}-agent'})\n",
		},
		Calls: []Call{ClaudeWorkflow("{x}-flow")},
	},
}
