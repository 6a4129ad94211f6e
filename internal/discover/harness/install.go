package harness

import (
	"path/filepath"
	"slices"
)

// InstallRoot is where a harness's skills are installed, in the project or for the user. It is empty if there is no such place.
func (m *Machine) InstallRoot(name string, project bool) string {
	base, folder := m.Project, map[string]string{
		Claude: ".claude", Codex: ".codex", Gemini: ".gemini", Copilot: ".github",
		Cursor: ".cursor", OpenCode: ".opencode", Antigravity: ".agents",
	}[name]
	switch {
	case project && name == Skillware:
		if i := slices.IndexFunc(m.Roots, func(root *Root) bool { return root.Source == "paths.project" }); i >= 0 {
			return m.Roots[i].Path
		}
	case project:
	case name == Claude:
		base, folder = m.ClaudeConfigFolder(), ""
	case name == Codex:
		base, folder = m.folderFrom("CODEX_HOME", folder), ""
	case name == Copilot:
		base, folder = m.folderFrom("COPILOT_HOME", ".copilot"), ""
	case name == Gemini:
		base = m.folderFrom("GEMINI_CLI_HOME", "")
	case name == OpenCode:
		base, folder = m.folderFrom("XDG_CONFIG_HOME", ".config"), "opencode"
	case name == Cursor:
		base = m.Home
	default:
		return ""
	}
	if base == "" {
		return ""
	}
	return filepath.Join(base, folder, "skills")
}

// IsPath reports whether text can only be a path, never an id.
func IsPath(text string) bool { return isPath(text) }
