package harness

import (
	"slices"
	"strings"
)

// builtins are the skills that each harness carries inside itself, as listed by Claude Code 2.1.358,
// Gemini CLI 0.72.0 and Copilot CLI 1.0.102. Those of Codex and Cursor have folders, and are judged as such.
var builtins = map[string]string{
	Claude: "batch claude-api code-review dataviz debug deep-research doctor fewer-permission-prompts init insights keybindings-help loop " +
		"plugin-authoring review run run-skill-generator schedule security-review simplify statusline team-onboarding update-config verify workflow-authoring",
	Gemini:  "antigravity-support skill-creator",
	Copilot: "customize-cloud-agent discover-resources github-pr-media",
}

// IsBuiltin reports whether a name that has no folder is one of the harness's own skills.
func IsBuiltin(harness, name string) bool {
	return slices.ContainsFunc(strings.Fields(builtins[harness]), func(builtin string) bool {
		return name == builtin || harness != Claude && strings.EqualFold(name, builtin)
	})
}
