package conformance

import "slices"

var codex = Harness{
	Name: "codex", Title: "Codex", Package: "@openai/codex",
	Env: []string{"STANDIN_KEY=" + apiKey},
	Files: map[string]string{"~/.codex/config.toml": `model = "standin"
model_provider = "standin"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.standin]
name = "standin"
base_url = "{model}/v1"
wire_api = "responses"
env_key = "STANDIN_KEY"

[projects."{project}"]
trust_level = "trusted"
`},
	Headless: []string{"exec"},
	// This takes the place of the user's approval of each hook with /hooks.
	Flags:   []string{"--dangerously-bypass-hook-trust"},
	Ready:   "Ask Codex",
	Install: [][]string{{"codex", "plugin", "marketplace", "add", "{project}/../shop"}, {"codex", "plugin", "add", "{x}@shop"}},
	Rows:    slices.Concat(codexRows, codexSwitchRows),
}

// CodexShell runs a command in the project.
func CodexShell(command string) Call { return Call{"exec_command", Object{"cmd": command}} }

// CodexShellIn runs a command in a folder, named by its absolute path.
func CodexShellIn(dir, command string) Call {
	return Call{"exec_command", Object{"cmd": command, "workdir": dir}}
}

var codexSkills = []Skill{{Dir: ".agents/skills/{x}"}}

var codexRows = []Row{
	confinedRow(CodexShell, ".agents/skills"),
	{
		Name: "mention", Path: "A prompt mentions `$name`", Gate: Hook, Note: "`UserPromptSubmit`",
		Skills: codexSkills, Prompt: "Use ${x}",
	},
	{
		Name: "plugin-mention", Path: "A prompt mentions a plugin's skill, as `$plugin:name`", Gate: Hook, Note: "The prompt is refused",
		Plugins: true, Approve: []string{"{x}@shop"}, Apart: true,
		Prompt: "Use ${x}:{x}-skill", Sees: []string{Body("{x}-skill")},
	},
	{
		Name: "link", Path: "A prompt links one of two copies, as `[$name](path)`", Gate: Hook, Note: "`UserPromptSubmit`",
		Skills: []Skill{{Dir: ".agents/skills/{x}", Name: "twin"}},
		Prompt: "Use [$twin]({project}/.agents/skills/{x}/SKILL.md)",
	},
	{
		Name: "shell-path", Path: "A command names a path in a skill, to read it or to run it", Gate: Hook, Note: "`PreToolUse` on `Bash`",
		Skills: codexSkills,
		Calls:  []Call{CodexShell("cat .agents/skills/{x}/SKILL.md"), CodexShell("cd .agents/skills/{x} && python3 scripts/run.py")},
		Sees:   []string{Body("{x}"), Ran("{x}")},
	},
	{
		Name: "shell-folder", Path: "A command runs in a skill's folder", Gate: Hook, Note: "`PreToolUse` on `Bash`",
		Skills: codexSkills,
		Calls:  []Call{CodexShellIn("{project}/.agents/skills/{x}", "cat SKILL.md")},
	},
	{
		Name: "search-above", Path: "A command searches a folder above the skill", Gate: OutOfReach,
		Skills: codexSkills,
		Calls:  []Call{CodexShell("grep -r BODY_{x} .")},
	},
	{
		Name: "untrusted-project", Path: "A command reads an unreviewed skill in a project that is not trusted", Gate: Hook,
		Skills: []Skill{{Dir: ".agents/skills/{x}", Allowed: true}}, Untrusted: true, Approve: []string{"{x}"},
		Calls: []Call{CodexShell("cat .agents/skills/{x}/SKILL.md")},
	},
	{
		Name: "own-settings", Path: "The model writes to a layer of policy", Gate: Hook, Note: "Refused, as Codex cannot ask",
		Files: map[string]string{"~/.config/skillvisa/notes": ""}, Setup: linkLayer,
		Calls: []Call{CodexShell("echo >> {x}/notes; echo WROTE'_'{x}")}, Sees: []string{"WROTE_{x}"},
	},
	{
		Name: "other-workdir", Path: "A command runs in a user's skill that the project revokes, or runs a project's skill from elsewhere", Gate: Hook,
		Skills: []Skill{{Dir: "~/.agents/skills/{x}", Allowed: true}, {Dir: ".agents/skills/own", Allowed: true}},
		Files:  map[string]string{".skillvisa/config.yaml": `revoked: ["skill:bad"]`},
		Calls:  []Call{CodexShellIn("{home}/.agents/skills/{x}", "cat SKILL.md"), CodexShellIn("{home}", "cat {project}/.agents/skills/own/SKILL.md")},
		Sees:   []string{Body("{x}")}, Always: []string{Body("own")},
	},
	{
		Name: "managed", Path: "A mention, in a project that sets `features.hooks = false`", Gate: ManagedHook,
		Skills: codexSkills, Organisation: true, Files: map[string]string{".codex/config.toml": "features.hooks = false\n"}, Prompt: "Use ${x}",
	},
}
