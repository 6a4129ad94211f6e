package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestFailedWriteKeepsTheOldFileAndLeavesNothing(t *testing.T) {
	dir := testkit.Tree(t, map[string]string{"f": "old"})
	path := filepath.Join(dir, "f")
	err := Stream(path, 0o644, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return errors.New("no space left")
	})
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(dir)
	if err == nil || string(content) != "old" || len(entries) != 1 {
		t.Errorf("err %v, content %q, %d files", err, content, len(entries))
	}
}

func TestPlantedLinkIsReplacedNotFollowed(t *testing.T) {
	dir := testkit.Tree(t, map[string]string{"victim": "keep"})
	testkit.Link(t, dir, "f", "victim")
	if err := Write(filepath.Join(dir, "f"), []byte("new"), 0o644); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"victim": "keep", "f": "new"} {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
}

func TestWritersAndReadersDoNotFailEachOther(t *testing.T) {
	path := filepath.Join(testkit.Tree(t, map[string]string{"f": "whole"}), "f")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 25 {
				if content, err := safefs.ReadFile(path, 100); err != nil || string(content) != "whole" {
					t.Errorf("read %q, %v", content, err)
				}
			}
		})
	}
	for range 25 {
		if err := Write(path, []byte("whole"), 0o644); err != nil {
			t.Error(err)
		}
	}
	group.Wait()
}
