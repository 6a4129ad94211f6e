package harness

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestCodexProjectReachesItsMarker(t *testing.T) {
	const above = ".agents/skills/above"
	for settings, want := range map[string]string{
		``:                                       "",
		`project_root_markers = []`:              "",
		`project_root_markers = [".hg"]`:         above,
		`project_root_markers = [".hg", ".git"]`: "",
		`broken [`:                               "",
		`project_root_markers = ".hg"`:           "home/.codex/config.toml?",
	} {
		m, top := machineWith(t, "codex", map[string]string{"home/.codex/config.toml": settings, ".hg/store": "", above + "/SKILL.md": skillNamed("above")})
		if got := describe(m.Survey().Skills(), top); got != want {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
		if _, err := m.ResolveID("above"); (err == nil) != (want == above) || strings.HasSuffix(want, "?") && !strings.Contains(err.Error(), "config.toml") {
			t.Errorf("%s: the lookup gave %v", settings, err)
		}
	}
}

func TestRepositoryInASharedFolderIsSearchedButExternal(t *testing.T) {
	_, top := machineWith(t, "codex", map[string]string{"shared/.git/HEAD": "", "shared/work/a": "", "shared/.agents/skills/planted/SKILL.md": skillNamed("planted")})
	if runtime.GOOS == "windows" || os.Chmod(filepath.Join(top, "shared", ".agents"), 0o777) != nil || os.Chmod(filepath.Join(top, "shared"), os.ModeSticky|0o777) != nil {
		t.Skip("needs the sticky bit")
	}
	m := machineIn(t, filepath.Join(top, "shared", "work"), "codex")
	if skills, err := m.ResolveID("planted"); err != nil || m.Repo != "" || skills[0].Tier != "external" {
		t.Errorf("got %v, %v in the repository %q", skills, err, m.Repo)
	}
}
