//go:build unix

package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestOnlyKilledWritersFilesAreCleared(t *testing.T) {
	dir := testkit.Tree(t, map[string]string{
		TempPrefix + "killed": "half", TempPrefix + "folder/f": "", TempPrefix + "old": "", TempPrefix + "starting": "", "other": "kept",
	})
	longAgo := time.Now().Add(-48 * time.Hour)
	if err := os.Chtimes(filepath.Join(dir, TempPrefix+"old"), longAgo, longAgo); err != nil {
		t.Fatal(err)
	}
	err := Stream(filepath.Join(dir, "slow"), 0o644, func(w io.Writer) error {
		_, _ = io.WriteString(w, "whole")
		return Write(filepath.Join(dir, "quick"), nil, 0o644)
	})
	if err != nil {
		t.Fatalf("a live writer lost its file: %v", err)
	}
	var names string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names += entry.Name() + " "
	}
	if names != TempPrefix+"starting other quick slow " {
		t.Errorf("left %s", names)
	}
}
