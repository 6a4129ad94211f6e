// Package programs finds interpreters and other programs, and the files that each
// needs in order to run. It starts none of them: even a bare Python runs .pth files.
package programs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// ErrNotFound reports a name that is not on PATH.
var ErrNotFound = errors.New("not found on PATH")

// Finder looks as the operator's shell would.
type Finder struct {
	Getenv func(string) string
	// Home and Project are never taken for a program's installation.
	Home, Project string
	// Untrusted is the folder, if any, whose links were not made by the operator and so widen no grant.
	Untrusted string
}

// CheckName refuses a path where a program's name belongs, since naming a program makes it readable.
func CheckName(name string) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\\:\x00") {
		return fmt.Errorf("program %q: write a name that is on PATH, such as git, and not a path", name)
	}
	return nil
}

// Find returns the path by which to start a program. It looks through a version manager's
// shims to the version that they select, and keeps a virtual environment's own link.
func (f Finder) Find(name string) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	folders := f.Folders()
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	// Declarations are read in any letter case, and some programs, such as Rscript, have capitals.
	for _, folder := range folders {
		for _, match := range entriesOf(folder, func(entry string) bool { return strings.EqualFold(entry, name) }) {
			if path, err := exec.LookPath(match); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("%s: %w", name, ErrNotFound)
}

// LedAstray reports whether a link in the untrusted folder takes path out of it. One that
// stands for a whole virtual environment, or leads into the Nix store, does not count.
func (f Finder) LedAstray(path string) bool {
	for step := path; f.Untrusted != "" && step != filepath.Dir(step); step = filepath.Dir(step) {
		if _, err := os.Readlink(step); err != nil || !workdir.Within(workdir.Real(filepath.Dir(step)), f.Untrusted) {
			continue
		}
		target := workdir.Real(step)
		toEnvironment := step != path && exists(target, "pyvenv.cfg")
		if !workdir.Within(target, f.Untrusted) && !workdir.Within(target, "/nix/store") && !toEnvironment {
			return true
		}
	}
	return false
}

// Folders is PATH without relative entries, and with shims replaced by the folders that they stand for.
func (f Finder) Folders() []string {
	entries := filepath.SplitList(f.Getenv("PATH"))
	if venv := f.Getenv("VIRTUAL_ENV"); venv != "" {
		entries = append([]string{filepath.Join(venv, "bin"), filepath.Join(venv, "Scripts")}, entries...)
	}
	var folders []string
	for _, entry := range entries {
		switch entry = filepath.Clean(entry); {
		case !filepath.IsAbs(entry):
		case filepath.Base(entry) == "shims":
			folders = append(folders, f.behindShims(filepath.Dir(entry))...)
		case !slices.Contains(folders, entry):
			folders = append(folders, entry)
		}
	}
	return folders
}

// behindShims follows pyenv, rbenv and nodenv. The shims of other managers are passed over, since they cannot run confined.
func (f Finder) behindShims(root string) (folders []string) {
	variable, file := "PYENV_VERSION", ".python-version"
	switch strings.TrimPrefix(filepath.Base(root), ".") {
	case "rbenv":
		variable, file = "RBENV_VERSION", ".ruby-version"
	case "nodenv":
		variable, file = "NODENV_VERSION", ".node-version"
	}
	versions := strings.FieldsFunc(f.Getenv(variable), func(r rune) bool { return r == ':' })
	for folder, below := f.Project, ""; len(versions) == 0 && folder != below; folder, below = filepath.Dir(folder), folder {
		versions = versionsIn(filepath.Join(folder, file))
	}
	if len(versions) == 0 {
		versions = versionsIn(filepath.Join(root, "version"))
	}
	for _, version := range versions {
		if installed := newestMatch(filepath.Join(root, "versions"), version); installed != "" {
			folders = append(folders, filepath.Join(root, "versions", installed, "bin"))
		}
	}
	return folders
}

func versionsIn(path string) (versions []string) {
	content, _ := textfile.Read(path, 4096)
	for line := range strings.Lines(string(content)) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
			versions = append(versions, words[0])
		}
	}
	return versions
}

// newestMatch takes 3.12 for the newest 3.12.x. Only an installed name can come back, whatever a project's file says.
func newestMatch(folder, version string) (best string) {
	entries, _ := os.ReadDir(folder)
	var bestNumbers []int
	for _, entry := range entries {
		if entry.Name() == version {
			return version
		}
		rest, matches := strings.CutPrefix(entry.Name(), version+".")
		var numbers []int
		for part := range strings.SplitSeq(rest, ".") {
			number, err := strconv.Atoi(part)
			matches, numbers = matches && err == nil, append(numbers, number)
		}
		if matches && slices.Compare(numbers, bestNumbers) > 0 {
			best, bestNumbers = entry.Name(), numbers
		}
	}
	return best
}
