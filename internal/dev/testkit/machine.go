package testkit

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// Machine is Tree that also cuts the test off from the real machine: its folder home becomes the
// home folder, system/etc stands for /etc, and no variable names a root. The test cannot be parallel.
func Machine(t testing.TB, files map[string]string) string {
	t.Helper()
	top := Tree(t, files)
	if err := os.MkdirAll(filepath.Join(top, "app"), 0o755); err != nil {
		t.Fatal(err)
	}
	if _, isFile := files["home/.config/skillvisa"]; !isFile {
		if err := Trust(filepath.Join(top, "home"), top); err != nil {
			t.Fatal(err)
		}
	}
	outer := workdir.SystemPrefix
	Isolate(top, t.Setenv)
	t.Cleanup(func() { workdir.SystemPrefix = outer })
	return top
}

// inherited is the environment in which the tests were started.
var inherited = os.Environ()

// needed matches the variables that the tests and their tools depend on.
var needed = regexp.MustCompile(`(?i)^(|PATH|PATHEXT|TMP|TMPDIR|TEMP|LANG|SYSTEM\w+|WINDIR|COMSPEC|GO[A-Z]+|(LC|LD|TEST|SKILLVISA)_\w+)$`)

// Isolate points the home folder and the machine-wide folders below top. It drops every inherited variable
// that is not needed, and so needs no list of those that the harnesses read.
func Isolate(top string, setenv func(name, value string)) {
	for _, entry := range inherited {
		if name, value, _ := strings.Cut(entry, "="); !needed.MatchString(name) && os.Getenv(name) == value {
			// setenv comes first, as it may arrange for the value to come back.
			setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	setenv("HOME", filepath.Join(top, "home"))
	setenv("USERPROFILE", filepath.Join(top, "home"))
	workdir.SystemPrefix = filepath.Join(top, "system")
}

// Trust has the user with this home folder trust the projects in some folders, as most tests need.
func Trust(home string, folders ...string) error {
	layer := filepath.Join(home, ".config", "skillvisa")
	content, err := json.Marshal(map[string]any{"version": 1, "trusted_sources": folders})
	return errors.Join(err, os.MkdirAll(layer, 0o755), os.WriteFile(filepath.Join(layer, "trust.json"), content, 0o644))
}
