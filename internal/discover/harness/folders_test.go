package harness

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestEachHarnessSearchesItsInstallRoots(t *testing.T) {
	for _, moved := range []bool{false, true} {
		top := testkit.Machine(t, nil)
		if moved {
			testkit.Write(t, top, map[string]string{"app/.skillware.yaml": "paths: {project: tools}"})
			for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"} {
				t.Setenv(variable, filepath.Join(top, variable))
			}
		}
		where, err := workdir.Find(filepath.Join(top, "app"))
		if err != nil {
			t.Fatal(err)
		}
		machine, err := New(where, "", nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range Names() {
			for tier, project := range map[string]bool{facts.TierUser: false, facts.TierProject: true} {
				path := machine.InstallRoot(name, project)
				searched := slices.ContainsFunc(machine.Roots, func(root *Root) bool {
					return root.Harness == name && root.Path == path && root.Tier == tier && root.Reached
				})
				if want := project || name != "skillware" && name != "antigravity"; searched != want || (path != "") != want {
					t.Errorf("%s installs %s skills to %q, with folders moved: %v", name, tier, path, moved)
				}
			}
		}
	}
}
