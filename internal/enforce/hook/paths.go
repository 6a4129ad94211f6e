package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxNameLength = 255
	maxPathLength = 4096
)

func expandHome(path string, getenv func(string) string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		return cmp.Or(getenv("HOME"), getenv("USERPROFILE")) + path[1:]
	}
	return path
}

// absolute leaves ".." in place, since after a link only the file system knows where it leads.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

// existing returns the paths that are there, with patterns expanded and each path once.
func existing(dir string, paths []string) (found []string) {
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if _, err := os.Lstat(absolute(dir, path)); err == nil {
			found = append(found, absolute(dir, path))
		} else {
			found = append(found, matches(dir, path)...)
		}
	}
	return found
}

// targets is existing for paths that are about to be written, and so need not be there.
func targets(dir string, paths []string) (found []string) {
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		// Policy lies in dot folders and in folders of our name, so other patterns are not worth expanding.
		if found = append(found, absolute(dir, path)); strings.Contains(filepath.ToSlash(absolute(dir, path)), "/.") || strings.Contains(path, "skillvisa") {
			found = append(found, matches(dir, path)...)
		}
	}
	return found
}

func matches(dir, pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		return nil
	}
	found, _ := filepath.Glob(absolute(strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(dir), pattern))
	return found
}
