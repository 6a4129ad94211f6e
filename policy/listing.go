package policy

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
)

// listing is one reading of a folder, which spares a look at each of the files that a pattern matches there.
type listing struct {
	folder  string
	entries []fs.DirEntry
}

// list returns an empty listing if the folder cannot be read.
func list(folder string) listing {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return listing{}
	}
	return listing{folder, entries}
}

// unmarked is true if the folder is certain to be no skill, and to add no place for plugins.
func (l listing) unmarked() bool {
	return l.folder != "" && !harness.IsTelling(filepath.Base(l.folder)) &&
		!slices.ContainsFunc(l.entries, func(entry fs.DirEntry) bool { return harness.IsTelling(entry.Name()) })
}

// typeOf follows no link. It asks the file system about a path that is not listed.
func (l listing) typeOf(path string) (fs.FileMode, error) {
	if filepath.Dir(path) == l.folder {
		byName := func(entry fs.DirEntry, name string) int { return strings.Compare(entry.Name(), name) }
		if i, ok := slices.BinarySearchFunc(l.entries, filepath.Base(path), byName); ok {
			return l.entries[i].Type(), nil
		}
	}
	info, err := os.Lstat(path)
	if err != nil {
		return 0, err
	}
	return info.Mode().Type(), nil
}

// realFolder is workdir.Real for a folder that ends in a separator. Thousands may share their parents, so those are kept in known.
func realFolder(folder string, known map[string]string) string {
	parent, name := filepath.Split(strings.TrimSuffix(folder, "/"))
	// Windows also has short names and letter case to resolve.
	if name == "" || runtime.GOOS == "windows" {
		return workdir.Real(folder)
	}
	if known[parent] == "" {
		known[parent] = workdir.Real(parent)
	}
	folder = filepath.Join(known[parent], name)
	if info, err := os.Lstat(folder); err == nil && info.Mode()&os.ModeSymlink != 0 {
		return workdir.Real(folder)
	}
	return folder
}
