// Package repopath keeps the paths that a repository stores inside that repository.
package repopath

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

// ErrOutside reports a path that a link leads out of the repository.
var ErrOutside = errors.New("a link leads outside the repository")

// Clean returns the shortest form of a stored path. It gives the same answer on every
// operating system, so it refuses what any one of them would read as leaving the root.
func Clean(stored string) (string, error) {
	cleaned := path.Clean(stored)
	var fault string
	switch {
	case stored == "":
		fault = "is empty"
	case strings.Contains(stored, `\`):
		fault = "holds a backslash"
	case strings.HasPrefix(stored, "/"):
		fault = "is absolute"
	case strings.Contains(stored, ":"):
		fault = "is a drive path, or holds a colon"
	case strings.ContainsFunc(stored, unicode.IsControl):
		fault = "holds a control character"
	case climbs(cleaned):
		fault = "climbs above the root"
	default:
		return cleaned, nil
	}
	return "", fmt.Errorf("%q %s; give a path relative to the repository's root, with forward slashes", stored, fault)
}

// climbs also counts ".. ", since Windows drops the spaces at the end of a name.
func climbs(cleaned string) bool {
	return slices.ContainsFunc(strings.Split(cleaned, "/"), func(name string) bool { return strings.TrimRight(name, " ") == ".." })
}

// Real resolves root and a stored path below it through their links, and checks that one still holds the other.
func Real(root, stored string) (string, error) {
	cleaned, err := Clean(stored)
	if err != nil {
		return "", err
	}
	realRoot, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(filepath.Join(realRoot, filepath.FromSlash(cleaned)))
	if err != nil {
		return "", safefs.Cause(err)
	}
	if _, inside := Relative(realRoot, resolved); !inside {
		return "", ErrOutside
	}
	return resolved, nil
}

// Relative gives an absolute path in stored form, if it lies in root.
func Relative(root, absolute string) (stored string, inside bool) {
	relative, err := filepath.Rel(root, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	return filepath.ToSlash(relative), true
}

// Within reports whether the clean stored path name is folder or lies below it.
func Within(folder, name string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// Upward lists a clean stored folder and those above it, ending with the root.
func Upward(folder string) []string {
	folders := []string{folder}
	for folder != "." {
		folder = path.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}
