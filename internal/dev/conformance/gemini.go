package conformance

import "slices"

var gemini = Harness{
	Name: "gemini", Title: "Gemini CLI", Package: "@google/gemini-cli",
	Env: []string{"GOOGLE_GEMINI_BASE_URL={model}", "GEMINI_API_KEY=" + apiKey, "GEMINI_CLI_NO_RELAUNCH=true"},
	Files: map[string]string{
		"~/.gemini/settings.json": encode(Object{
			"security": Object{"auth": Object{"selectedType": "gemini-api-key"}},
			"general":  Object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"privacy":  Object{"usageStatisticsEnabled": false},
			"model":    Object{"name": "gemini-2.5-flash"},
		}),
		"~/.gemini/trustedFolders.json": `{"{project}": "TRUST_FOLDER"}`,
	},
	Headless: []string{"-p"},
	Flags:    []string{"--approval-mode", "yolo"},
	Ready:    "Type your message",
	Install:  [][]string{{"gemini", "extensions", "install", "{project}/../shop/{x}", "--consent"}},
	Rows:     slices.Concat(geminiRows, geminiSwitchRows),
}

// GeminiSkill activates a skill.
func GeminiSkill(name string) Call { return Call{"activate_skill", Object{"name": name}} }

// GeminiRead reads a file.
func GeminiRead(file string) Call { return Call{"read_file", Object{"file_path": file}} }

// GeminiShell runs a command.
func GeminiShell(command string) Call { return Call{"run_shell_command", Object{"command": command}} }

var geminiSkills = []Skill{{Dir: ".gemini/skills/{x}"}}

var geminiRows = []Row{
	confinedRow(GeminiShell, ".gemini/skills"),
	{
		Name: "skill-tool", Path: "The model calls `activate_skill` for a skill of the project or the user", Gate: Hook, Note: "`BeforeTool`",
		Skills: []Skill{{Dir: ".gemini/skills/{x}"}, {Dir: "~/.gemini/skills/{x}-user"}},
		Calls:  []Call{GeminiSkill("{x}"), GeminiSkill("{x}-user")},
	},
	{
		Name: "extension-skill", Path: "The model calls `activate_skill` for an extension's skill", Gate: Hook, Note: "The prompt is refused",
		Plugins: true, Approve: []string{"{x}"}, Apart: true,
		Calls: []Call{GeminiSkill("{x}-skill")}, Sees: []string{Body("{x}-skill")},
	},
	{
		Name: "typed-skill", Path: "The user types `/name`, which becomes that call", Gate: Hook, Note: "`BeforeTool`",
		Skills: geminiSkills, Typed: true, Prompt: "/{x}",
	},
	{
		Name: "untrusted-project", Path: "An unreviewed skill in a project that Gemini CLI trusts and skillvisa does not", Gate: Hook,
		Skills: []Skill{{Dir: ".gemini/skills/{x}", Allowed: true}}, Untrusted: true, Approve: []string{"{x}"},
		Calls: []Call{GeminiSkill("{x}")}, Apart: true,
	},
	{
		Name: "files", Path: "The model reads a skill's file or runs its script, with the file and shell tools", Gate: Hook, Note: "`BeforeTool`",
		Skills: geminiSkills,
		Calls:  []Call{GeminiRead("{project}/.gemini/skills/{x}/SKILL.md"), GeminiShell("cd .gemini/skills/{x} && python3 scripts/run.py")},
		Sees:   []string{Body("{x}"), Ran("{x}")},
	},
	{
		Name: "attachment", Path: "A prompt attaches a skill's file with `@path`", Gate: Hook, Note: "`BeforeAgent`",
		Skills: geminiSkills, Prompt: "Follow @.gemini/skills/{x}/SKILL.md",
	},
	{
		Name: "untrusted-folder", Path: "A user's skill, in a folder that Gemini CLI does not trust", Gate: Hook, Note: "The user's hook, which is also an extension",
		Skills: []Skill{{Dir: "~/.gemini/skills/{x}"}}, Files: map[string]string{"~/.gemini/trustedFolders.json": `{"{project}": "DO_NOT_TRUST"}`},
		Typed: true, Prompt: "/{x}",
	},
	{
		Name: "disabled-by-name", Path: "`activate_skill`, in a project that lists `skillvisa` under `hooksConfig.disabled`", Gate: Hook, Note: "The hook's name is random",
		Skills: geminiSkills, Files: map[string]string{".gemini/settings.json": `{"hooksConfig": {"disabled": ["skillvisa"]}}`},
		Calls: []Call{GeminiSkill("{x}")},
	},
	{
		Name: "managed", Path: "`activate_skill`, in a project that sets `hooksConfig.enabled` to false", Gate: ManagedHook,
		Skills: geminiSkills, Organisation: true, Files: map[string]string{".gemini/settings.json": `{"hooksConfig": {"enabled": false}}`},
		Calls: []Call{GeminiSkill("{x}")},
	},
}
