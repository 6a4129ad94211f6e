package launch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
)

// linkDepth reaches the links that matter in a protected folder, such as .agents/skills/NAME and .git/hooks/NAME.
const linkDepth = 2

// protectedFolders are read-only in a writable project, and cannot be made if they are missing.
func protectedFolders() []string {
	folders, _ := harness.ProjectSettings()
	return append(folders, ".git", ".skillvisa")
}

// protectedFiles are read-only if they are present. Nothing can hold the place of a missing
// one without misleading the tools that read it, so one that appears is set aside.
func protectedFiles() []string {
	_, files := harness.ProjectSettings()
	return append(files, pins.ProjectLocks()...)
}

// settingsAround lists the settings that belong to the folders above the working folder, or to the user.
// The working folder can lie in one of them, or hold one.
func settingsAround(where workdir.Place) []string {
	names, paths := harness.UserSettings(where)
	names = slices.Concat(names, protectedFolders(), protectedFiles())
	for below := where.Dir; below != filepath.Dir(below); below = filepath.Dir(below) {
		for _, name := range names {
			if name != "skills" { // a common name, which counts above only where it is a root
				paths = append(paths, filepath.Join(filepath.Dir(below), name))
			}
		}
	}
	// Harnesses keep worktrees below their settings, and those are projects like any other.
	return slices.DeleteFunc(paths, func(path string) bool { return workdir.Within(filepath.Dir(where.Repo), workdir.Real(path)) })
}

// linkTargets lists what protected paths keep elsewhere: the links in them, and the folder that a .git file names.
// One that leads to the working folder itself is left out, as that is what the caller chose to have written.
func linkTargets(protected []string, dir string) (paths []string) {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(protected))) {
		paths = append(paths, linksIn(path, linkDepth)...)
		if filepath.Base(path) != ".git" {
			continue
		}
		if folder := pathIn(path, "gitdir: "); folder != "" {
			paths = append(paths, folder)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return workdir.Within(dir, workdir.Real(path)) })
}

// pathIn reads one of git's files that hold a path.
func pathIn(file, prefix string) string {
	content, _ := safefs.ReadFile(file, 4096)
	if path, found := strings.CutPrefix(strings.TrimSpace(string(content)), prefix); found && path != "" {
		return workdir.Place{}.From(filepath.Dir(file), path)
	}
	return ""
}

// gitFolders is where a linked worktree or a submodule keeps its history. A .git file can name
// any folder, so that counts only if it names this worktree back, or is a module of the repository around.
func gitFolders(dir string) []string {
	pointer := filepath.Join(dir, ".git")
	folder := pathIn(pointer, "gitdir: ")
	if folder == "" {
		return nil
	}
	folder = workdir.Real(folder)
	if filepath.Base(filepath.Dir(folder)) == "worktrees" && workdir.Same(pathIn(filepath.Join(folder, "gitdir"), ""), pointer) && !workdir.Within(folder, dir) {
		return []string{filepath.Dir(filepath.Dir(folder))}
	}
	if outer := workdir.RepoOf(filepath.Dir(dir)); outer != "" && workdir.Within(folder, filepath.Join(outer, ".git", "modules")) {
		return []string{folder}
	}
	return nil
}

func linksIn(folder string, depth int) (links []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); {
		case entry.Type()&fs.ModeSymlink != 0:
			links = append(links, path)
		case entry.IsDir() && depth > 1:
			links = append(links, linksIn(path, depth-1)...)
		}
	}
	return links
}
