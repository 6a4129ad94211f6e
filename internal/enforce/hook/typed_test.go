package hook

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/policy"
)

func TestRunGetsTheSessionsRoots(t *testing.T) {
	start := workdir.Real(t.TempDir())
	h := Hook{Harness: "claude", Confiner: Confiner{Run: func() ([]string, error) { return []string{"skillvisa", "run"}, nil }}}
	step := policy.Step{Dirs: []string{filepath.Join(start, "sub"), start}}
	if line, _ := h.runLine(step); len(line) != 2 {
		t.Errorf("without added roots, got %q", line)
	}
	step.Arguments, step.Added = []string{"--plugin-dir", "kit", "--add-dir", "extra"}, []string{filepath.Join(start, "later")}
	want := []string{
		"skillvisa", "run", "--harness", "claude",
		"--add-dir", filepath.Join(start, "extra"), "--add-dir", filepath.Join(start, "later"), "--plugin-dir", filepath.Join(start, "kit"),
	}
	if line, _ := h.runLine(step); !slices.Equal(line, want) {
		t.Errorf("got %q, want %q", line, want)
	}
}
