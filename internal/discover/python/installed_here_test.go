package python

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestInstalledHere(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these are Unix layouts")
	}
	const index = "DIRC\x00\x00\x00\x02 README.md\x00"
	for name, c := range map[string]struct {
		file, text, index string
		want              bool
	}{
		"venv":           {"bin/activate", "    export VIRTUAL_ENV=$(cygpath HERE)\nelse\n    export VIRTUAL_ENV=HERE\n", index, true},
		"older venv":     {"bin/activate", "unset VIRTUAL_ENV\nVIRTUAL_ENV=\"HERE\"\n", index, true},
		"uv":             {"bin/activate", "VIRTUAL_ENV='HERE'\n", index, true},
		"conda":          {"conda-meta/history", "# cmd: /opt/conda/bin/conda create -p HERE python\n", index, true},
		"no record":      {"bin/activate", "", index, false},
		"guesses":        {"bin/activate", "VIRTUAL_ENV=/x/.venv\nVIRTUAL_ENV=HERE\n", index, false},
		"right anywhere": {"bin/activate", "VIRTUAL_ENV=/proc/self/rootHERE\n", index, false},
		"tracked":        {"bin/activate", "VIRTUAL_ENV=HERE\n", index + ".venv" + site + "/skills/a/skill.py\x00", false},
	} {
		top := testkit.Tree(t, map[string]string{".git/index": c.index, ".venv/" + c.file: "", ".venv" + site + "/x.py": ""})
		venv := filepath.Join(top, ".venv")
		if err := os.WriteFile(filepath.Join(venv, c.file), []byte(strings.ReplaceAll(c.text, "HERE", venv)), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := InstalledHere(venv + site); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestUnreadablePathFileIsNotPassedOver(t *testing.T) {
	for size, want := range map[int]string{1: "no", maxFileBytes + 1: "unknown"} {
		top := testkit.Machine(t, map[string]string{"venv" + site + "/x.pth": strings.Repeat("#", size), "venv/pyvenv.cfg": "include-system-site-packages = false"})
		t.Setenv("VIRTUAL_ENV", filepath.Join(top, "venv"))
		if e := Find(top, ""); e.Installed("absent") != want || (len(e.Unreadable) == 1) != (want == "unknown") {
			t.Errorf("%d bytes: %s, %v", size, e.Installed("absent"), e.Unreadable)
		}
	}
}
