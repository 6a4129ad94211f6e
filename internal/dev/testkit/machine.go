package testkit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// Machine is Tree that also cuts the test off from the real machine: its folder home becomes the
// home folder, system/etc stands for /etc, and no variable names a root. The test cannot be parallel.
func Machine(t testing.TB, files map[string]string) string {
	t.Helper()
	top := Tree(t, files)
	for _, folder := range []string{"home", "app"} {
		if err := os.MkdirAll(filepath.Join(top, folder), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	outer := workdir.SystemPrefix
	Isolate(top, t.Setenv)
	t.Cleanup(func() { workdir.SystemPrefix = outer })
	return top
}

// Isolate points the home folder and the machine-wide folders below top.
func Isolate(top string, setenv func(name, value string)) {
	setenv("HOME", filepath.Join(top, "home"))
	setenv("USERPROFILE", filepath.Join(top, "home"))
	for _, name := range []string{
		"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "APPDATA", "SKILLWARE_SKILL_PATH", "SKILLWARE_CONFIG_DIR",
		"PYTHONPATH", "PYTHONUSERBASE", "VIRTUAL_ENV", "CONDA_PREFIX", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PLUGIN_CACHE_DIR",
		"CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "COPILOT_SKILLS_DIRS", "OPENCODE_CONFIG_DIR",
	} {
		setenv(name, "")
	}
	workdir.SystemPrefix = filepath.Join(top, "system")
}
