//go:build unix

package safefs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

// mixedFolder holds a file, a folder with a file, a link to each, and a pipe.
func mixedFolder(t *testing.T) string {
	dir := testkit.Tree(t, map[string]string{"file": "12345", "sub/file": ""})
	err := errors.Join(
		os.Symlink("file", filepath.Join(dir, "to-file")),
		os.Symlink("sub", filepath.Join(dir, "to-sub")),
		unix.Mkfifo(filepath.Join(dir, "pipe"), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOnlyRegularFilesBelowTheFolderOpen(t *testing.T) {
	dir, err := safefs.OpenDir(mixedFolder(t))
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	for path, opens := range map[string]bool{
		"file": true, "sub/file": true,
		"to-file": false, "to-sub/file": false, "pipe": false, "sub": false, "sub/../file": false, "/file": false,
	} {
		file, err := dir.Open(path)
		if (err == nil) != opens {
			t.Errorf("%s: got %v", path, err)
		}
		if err == nil {
			file.Close()
		}
	}
}

func TestListIsSortedAndTyped(t *testing.T) {
	want := []safefs.Entry{
		{Name: "file"}, {Name: "pipe", Type: fs.ModeNamedPipe}, {Name: "sub", Type: fs.ModeDir},
		{Name: "to-file", Type: fs.ModeSymlink}, {Name: "to-sub", Type: fs.ModeSymlink},
	}
	if got, err := safefs.List(mixedFolder(t), len(want)); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestListReadsALongFolderUpToItsLimit(t *testing.T) {
	files := map[string]string{}
	for i := range 100 {
		files[fmt.Sprintf("%0200d", i)] = ""
	}
	dir := testkit.Tree(t, files)
	if got, err := safefs.List(dir, 100); err != nil || len(got) != 100 {
		t.Errorf("at the limit: %d entries, %v", len(got), err)
	}
	if _, err := safefs.List(dir, 99); !errors.Is(err, safefs.ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestReadFileKeepsToItsLimit(t *testing.T) {
	file := filepath.Join(mixedFolder(t), "file")
	if got, err := safefs.ReadFile(file, 5); err != nil || string(got) != "12345" {
		t.Errorf("at the limit: %q, %v", got, err)
	}
	if _, err := safefs.ReadFile(file, 4); !errors.Is(err, safefs.ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}
