package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// location is a folder or file of the user's: what variable names, or else inHome in the home folder, and then below.
type location struct{ variable, inHome, below string }

// at is empty if the location is not known, or is only there when its variable is set.
func (l location) at(where workdir.Place) string {
	if value := strings.TrimSpace(where.Getenv(l.variable)); value != "" {
		return join(where.Abs(value), l.below)
	}
	if l.inHome+l.below == "" {
		return ""
	}
	return join(where.Home, l.inHome, l.below)
}

// isMoved reports whether a path lies in a folder that a variable has put somewhere other than usual.
func (h *Harness) isMoved(path string, where workdir.Place) bool {
	if where.Home != where.AccountHome && workdir.Within(path, where.Home) {
		return true
	}
	return slices.ContainsFunc(append([]location{h.home}, h.userSettings...), func(l location) bool {
		folder := l.at(where)
		return workdir.Within(path, folder) && (l.inHome+l.below == "" || folder != join(where.AccountHome, l.inHome, l.below))
	})
}

// UserRoots lists the real paths at which installers put the user's skills for any harness, wherever variables have moved them.
func UserRoots(where workdir.Place) (roots []string) {
	_, folders := UserSettings(where)
	for _, folder := range folders {
		if root := workdir.Real(filepath.Join(folder, "skills")); !where.ProjectControls(root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// join is filepath.Join, but empty if base is not known.
func join(base string, elem ...string) string {
	if base == "" {
		return ""
	}
	return filepath.Join(append([]string{base}, elem...)...)
}

// ProjectSettings names the folders and the files in a project that configure any harness.
func ProjectSettings() (folders, files []string) {
	for _, h := range registered {
		folders, files = append(folders, h.projectFolders...), append(files, h.projectFiles...)
	}
	slices.Sort(folders)
	slices.Sort(files)
	return slices.Compact(folders), files
}

// UserSettings lists what configures any harness for the user: by its usual name in a home folder, and by its present path.
func UserSettings(where workdir.Place) (names, paths []string) {
	for _, h := range registered {
		for _, l := range append([]location{h.home}, h.userSettings...) {
			if l.inHome != "" {
				names = append(names, filepath.Join(l.inHome, l.below))
			}
			if path := l.at(where); path != "" {
				paths = append(paths, path)
			}
		}
	}
	return names, paths
}

// Variables lists those that move a harness's folders, together with more.
func Variables(more ...string) []string {
	for _, h := range registered {
		for _, l := range append([]location{h.home}, h.userSettings...) {
			if l.variable != "" {
				more = append(more, l.variable)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(more)))
}

// InstallRoot is where a harness's skills are installed, in the project or for the user. It is empty if there is no such place.
func (m *Machine) InstallRoot(name string, project bool) string {
	h := Named(name)
	if !project {
		return join(h.home.at(m.Place), "skills")
	}
	if i := slices.IndexFunc(m.Roots, func(root *Root) bool { return root.harness == h && root.installTarget }); i >= 0 {
		return m.Roots[i].Path
	}
	return join(m.Project, h.ProjectRoot)
}

// Detected reports whether the harness has made its folder for the user or, with project set, in the project.
func (m *Machine) Detected(h *Harness, project bool) bool {
	folders := []string{h.home.at(m.Place)}
	if project {
		folders = append(folders, join(m.Project, h.projectFolders[0]))
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		info, err := os.Stat(folder)
		return err == nil && info.IsDir()
	})
}

// HookSettings lists the files that hold the harness's hook or can switch it off.
func (h *Harness) HookSettings(where workdir.Place) (files []string) {
	if h.Hook == nil || h.Hook.Files == nil {
		return nil
	}
	for scope, holders := range h.Hook.Files(where) {
		if files = append(files, holders...); h.Hook.Switches != nil {
			for _, s := range h.Hook.Switches(where, scope) {
				files = append(files, s.Files...)
			}
		}
	}
	if h.Hook.Extension != nil {
		files = append(files, filepath.Dir(h.Hook.Extension(where).Manifest))
	}
	return files
}
