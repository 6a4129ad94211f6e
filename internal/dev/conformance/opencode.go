package conformance

import "slices"

var opencode = Harness{
	Name: "opencode", Title: "OpenCode", Package: "opencode-ai",
	Env: []string{
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true",
	},
	Files: map[string]string{"~/.config/opencode/opencode.json": encode(Object{
		"model":             "standin/standin",
		"enabled_providers": []string{"standin"},
		"share":             "disabled",
		"provider": Object{"standin": Object{
			"npm":     "@ai-sdk/openai-compatible",
			"options": Object{"baseURL": "{model}/v1", "apiKey": apiKey},
			"models":  Object{"standin": Object{"tool_call": true}},
		}},
	})},
	Headless: []string{"run"},
	Ready:    "Ask anything",
	Rows:     slices.Concat(opencodeRows, opencodeSwitchRows),
}

// OpenCodeSkill calls the skill tool.
func OpenCodeSkill(name string) Call { return Call{"skill", Object{"name": name}} }

// OpenCodeRead reads a file, named by its absolute path.
func OpenCodeRead(file string) Call { return Call{"read", Object{"filePath": file}} }

// OpenCodeShell runs a command.
func OpenCodeShell(command string) Call {
	return Call{"bash", Object{"command": command, "description": "Work"}}
}

var opencodeSkills = []Skill{{Dir: ".opencode/skills/{x}"}}

var opencodeRows = []Row{
	confinedRow(OpenCodeShell, ".opencode/skills"),
	{
		Name: "skill-tool", Path: "The model calls the `skill` tool, or runs a skill's script", Gate: Hook, Note: "`tool.execute.before`",
		Skills: opencodeSkills,
		Calls:  []Call{OpenCodeSkill("{x}"), OpenCodeShell("python3 .opencode/skills/{x}/scripts/run.py")},
		Sees:   []string{Body("{x}"), Ran("{x}")}, Marks: []string{"{x}"},
	},
	{
		Name: "read", Path: "The model reads a skill's file", Gate: Hook, Note: "`tool.execute.before`",
		Skills: opencodeSkills, Calls: []Call{OpenCodeRead("{project}/.opencode/skills/{x}/SKILL.md")},
	},
	{
		Name: "typed-skill", Path: "The user types `/name` for a skill with inline shell", Gate: Hook, Note: "The inline shell is kept from running only if the skill was denied when OpenCode started",
		Skills: []Skill{{Dir: ".opencode/skills/{x}", Body: "!`touch {marks}/{x}-inline`"}},
		Flags:  []string{"--command", "{x}"}, Sees: []string{Body("{x}")}, Marks: []string{"{x}-inline"},
	},
}
