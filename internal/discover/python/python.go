// Package python finds the active Python environment and what is installed in it. It starts
// no interpreter, because even a bare one runs the code in .pth files.
package python

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

const maxFileBytes = 1 << 20

// Environment is the import path of the Python that would run in a folder.
type Environment struct {
	// ImportPath lists existing folders in the order that Python searches them.
	ImportPath []string
	// Unreadable lists the folders and .pth files that are there but may hide packages.
	Unreadable []fs.PathError
	installed  func() map[string]bool
}

// Find looks in PYTHONPATH, VIRTUAL_ENV, CONDA_PREFIX, the user site and the prefix of the python3 on PATH.
func Find(dir, home string) *Environment {
	e := &Environment{}
	e.installed = sync.OnceValue(e.listInstalled)
	for _, entry := range filepath.SplitList(os.Getenv("PYTHONPATH")) {
		e.add(dir, entry)
	}
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		if prefix := os.Getenv(variable); prefix != "" {
			if !filepath.IsAbs(prefix) {
				prefix = filepath.Join(dir, prefix)
			}
			e.addSites(dir, prefix)
			if isIsolated(prefix) {
				return e
			}
		}
	}
	prefixes := interpreterPrefixes(dir, home)
	if len(prefixes) > 0 && isIsolated(prefixes[0]) {
		e.addSites(dir, prefixes[0])
		return e
	}
	for _, prefix := range append(userBases(home), prefixes...) {
		e.addSites(dir, prefix)
	}
	return e
}

func (e *Environment) add(dir, path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() || slices.Contains(e.ImportPath, path) {
		return false
	}
	e.ImportPath = append(e.ImportPath, path)
	return e.canList(path)
}

func (e *Environment) canList(folder string) bool {
	dir, err := safefs.OpenDir(folder)
	if err == nil {
		dir.Close()
	}
	return e.note(folder, err)
}

// note records a path that is there and cannot be read. It reports whether there was no error.
func (e *Environment) note(path string, err error) bool {
	if err != nil && !safefs.IsAbsent(err) {
		if _, statErr := os.Lstat(path); statErr == nil {
			e.Unreadable = append(e.Unreadable, fs.PathError{Op: "read", Path: path, Err: safefs.Cause(err)})
		}
	}
	return err == nil
}

func (e *Environment) addSites(dir, prefix string) {
	sites := []string{filepath.Join(prefix, "Lib", "site-packages"), filepath.Join(prefix, "site-packages")}
	e.canList(filepath.Join(prefix, "lib"))
	for _, version := range children(filepath.Join(prefix, "lib"), "python", "") {
		e.canList(version)
		sites = append(sites, filepath.Join(version, "site-packages"), filepath.Join(version, "dist-packages"))
	}
	for _, site := range sites {
		if !e.add(dir, site) {
			continue
		}
		// An editable install names its source folder in a .pth file.
		for _, file := range children(site, "", ".pth") {
			text, err := textfile.Read(file, maxFileBytes)
			e.note(file, err)
			for line := range strings.Lines(string(text)) {
				if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "import ") {
					e.add(site, line)
				}
			}
		}
	}
}

// children lists the paths in dir whose names have the prefix and the suffix.
func children(dir, prefix, suffix string) []string {
	entries, _ := os.ReadDir(dir + string(filepath.Separator))
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func lines(file string) []string {
	text, _ := textfile.Read(file, maxFileBytes)
	var trimmed []string
	for line := range strings.Lines(string(text)) {
		trimmed = append(trimmed, strings.TrimSpace(line))
	}
	return trimmed
}

// isIsolated is true for a virtual environment that does not see the system's packages.
func isIsolated(prefix string) bool {
	return slices.ContainsFunc(lines(filepath.Join(prefix, "pyvenv.cfg")), func(line string) bool {
		return strings.EqualFold(strings.ReplaceAll(line, " ", ""), "include-system-site-packages=false")
	})
}

func userBases(home string) []string {
	switch {
	case os.Getenv("PYTHONNOUSERSITE") != "" || home == "":
		return nil
	case os.Getenv("PYTHONUSERBASE") != "":
		return []string{os.Getenv("PYTHONUSERBASE")}
	case runtime.GOOS == "windows":
		return children(filepath.Join(os.Getenv("APPDATA"), "Python"), "Python", "")
	}
	return append(children(filepath.Join(home, "Library", "Python"), "3", ""), filepath.Join(home, ".local"))
}

func interpreterPrefixes(dir, home string) []string {
	name := "python3"
	if runtime.GOOS == "windows" {
		name = "python.exe"
	}
	for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
		interpreter, err := filepath.EvalSymlinks(filepath.Join(bin, name))
		if err != nil || !filepath.IsAbs(bin) {
			continue
		}
		prefix := filepath.Dir(filepath.Clean(bin))
		switch realPrefix := filepath.Dir(filepath.Dir(interpreter)); {
		case filepath.Base(bin) == "shims":
			if version := pyenvVersion(prefix, dir, home); version != "system" {
				return []string{filepath.Join(prefix, "versions", version)}
			}
		case realPrefix == "/usr":
			// Debian's pip installs under /usr/local.
			return []string{prefix, "/usr/local", realPrefix}
		default:
			return []string{prefix, realPrefix, bin}
		}
	}
	return nil
}

// pyenvVersion chooses as a pyenv shim does.
func pyenvVersion(root, dir, home string) string {
	choices := []string{os.Getenv("PYENV_VERSION")}
	for ; ; dir = filepath.Dir(dir) {
		choices = append(choices, lines(filepath.Join(dir, ".python-version"))...)
		if dir == home || dir == filepath.Dir(dir) {
			break
		}
	}
	for _, version := range append(choices, lines(filepath.Join(root, "version"))...) {
		version, _, _ = strings.Cut(version, ":")
		if version == "" || !filepath.IsLocal(version) {
			continue
		}
		if newer := children(filepath.Join(root, "versions"), version+".", ""); len(newer) > 0 {
			return filepath.Base(newer[len(newer)-1])
		}
		return version
	}
	return "system"
}

// PackageParent returns the first folder on the import path that holds the package, or "".
func (e *Environment) PackageParent(name string) string {
	for _, folder := range e.ImportPath {
		if _, err := os.Stat(filepath.Join(folder, name, "__init__.py")); err == nil {
			return folder
		}
	}
	return ""
}

// Installed answers yes or no for a distribution of any version, and unknown where there is no environment or a part of it cannot be read.
func (e *Environment) Installed(distribution string) string {
	name := normalise(distribution)
	switch {
	case e.installed()[name] || e.installed()[importName(name)]:
		return "yes"
	case len(e.ImportPath) == 0 || len(e.Unreadable) > 0:
		return "unknown"
	}
	return "no"
}

func (e *Environment) listInstalled() map[string]bool {
	installed := map[string]bool{}
	for _, folder := range e.ImportPath {
		for _, path := range children(folder, "", "") {
			name := filepath.Base(path)
			switch extension := filepath.Ext(name); extension {
			case ".dist-info", ".egg-info", ".py", "":
				name, _, _ = strings.Cut(strings.TrimSuffix(name, extension), "-")
				installed[normalise(name)] = true
			}
		}
	}
	return installed
}

func normalise(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "_")
}

// importName covers well-known packages that were copied in without their metadata.
func importName(distribution string) string {
	return map[string]string{"pyyaml": "yaml", "pillow": "pil", "pymupdf": "fitz", "beautifulsoup4": "bs4"}[distribution]
}

// SitePath is the import path that one folder of packages gives: itself, and the sources of its editable installs.
func SitePath(site string) []string {
	e := &Environment{}
	e.addSites(site, filepath.Dir(site))
	e.add(site, site)
	return e.ImportPath
}
