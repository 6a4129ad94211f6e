//go:build unix

package quarantine

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestTheFirstVersionIsRestored(t *testing.T) {
	top := testkit.Machine(t, map[string]string{"q/20261201-1/content/SKILL.md": "text"})
	sample, err := os.ReadFile("testdata/v1/record.json")
	if err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, top, map[string]string{"q/20261201-1/record.json": os.ExpandEnv(string(sample)), "q/other/record.json": "{"})
	q := Quarantine(filepath.Join(top, "q"))
	if records, err := q.List(); len(records) != 1 || err == nil {
		t.Fatalf("a damaged record gave %v and %v", records, err)
	}
	records, err := q.Select([]string{"lint"})
	if err != nil {
		t.Fatal(err)
	}
	if err := q.Restore(records[0], func() error { return errors.New("the log is full") }); err == nil || workdir.Exists(records[0].Path) {
		t.Error("a restore that could not be logged was made")
	}
	err = q.Restore(records[0], func() error { return nil })
	if text, _ := os.ReadFile(filepath.Join(top, "home/.claude/skills/lint/SKILL.md")); err != nil || string(text) != "text" {
		t.Errorf("got %q and %v", text, err)
	}
}

func TestAMoveBetweenFileSystemsKeepsLinksAndModes(t *testing.T) {
	top := testkit.Tree(t, map[string]string{"from/bin/run": "x"})
	testkit.Link(t, top, "from/go", "bin/run")
	err := errors.Join(os.Chmod(top+"/from/bin/run", 0o700), copyAndDelete(top+"/from", top+"/to"))
	if info, statErr := os.Stat(top + "/to/go"); err != nil || statErr != nil || info.Mode().Perm() != 0o700 || workdir.Exists(top+"/from") {
		t.Error(info, err, statErr)
	}
}
