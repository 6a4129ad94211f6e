package python

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

const site = "/lib/python3.12/site-packages"

func TestFindsThePackageThatPythonWould(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these are Unix layouts")
	}
	for _, c := range []struct {
		name string
		env  map[string]string
		want string
	}{
		{"interpreter on PATH", map[string]string{"PYTHONNOUSERSITE": "1"}, "usr" + site},
		{"user site before the system's", nil, "home/.local" + site},
		{"virtual environment", map[string]string{"VIRTUAL_ENV": "../venv"}, "venv" + site},
		{"conda", map[string]string{"CONDA_PREFIX": "../venv"}, "venv" + site},
		{"PYTHONPATH first", map[string]string{"VIRTUAL_ENV": "../venv", "PYTHONPATH": "../src"}, "src"},
		{"editable install", map[string]string{"VIRTUAL_ENV": "../editable"}, "src"},
		{"isolated environment hides the rest", map[string]string{"VIRTUAL_ENV": "../bare"}, ""},
		{"pyenv shim", map[string]string{"PYTHONNOUSERSITE": "1", "PATH": "pyenv/shims"}, "pyenv/versions/3.12.4" + site},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := map[string]string{
				"usr/bin/python3": "", "pyenv/shims/python3": "", "app/.python-version": "3.12\n",
				"editable" + site + "/x.pth": "import os\n../../../../src\n",
				"bare/pyvenv.cfg":            "include-system-site-packages = false\r\n",
			}
			for _, parent := range []string{"usr" + site, "home/.local" + site, "venv" + site, "src", "pyenv/versions/3.12.4" + site} {
				files[parent+"/pkg/__init__.py"] = ""
			}
			top := testkit.Machine(t, files)
			t.Setenv("PATH", filepath.Join(top, "usr/bin"))
			for name, value := range c.env {
				if name == "PATH" {
					value = filepath.Join(top, value)
				}
				t.Setenv(name, value)
			}
			got, want := Find(filepath.Join(top, "app"), filepath.Join(top, "home")).PackageParent("pkg"), filepath.Join(top, c.want)
			if got != want && (c.want != "" || got != "") {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestInstalled(t *testing.T) {
	top := testkit.Machine(t, map[string]string{"venv" + site + "/Google_GenAI-1.2.dist-info/RECORD": "", "venv" + site + "/yaml/__init__.py": ""})
	t.Setenv("PATH", "")
	if got := Find(top, "").Installed("pyyaml"); got != "unknown" {
		t.Errorf("with no environment: %s", got)
	}
	t.Setenv("VIRTUAL_ENV", filepath.Join(top, "venv"))
	for name, want := range map[string]string{"google-genai": "yes", "PyYAML": "yes", "google": "no", "web3": "no"} {
		if got := Find(top, "").Installed(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
