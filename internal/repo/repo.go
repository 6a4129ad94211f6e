// Package repo resolves the commands that a repository defines, and keeps their lock.
//
// It starts no process; package verify does that. The lock is the repository's own claim, so
// each command is read again from the files, and the lock only says whether that has changed.
package repo

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
)

// ErrNoLock reports a repository without a lock.
var ErrNoLock = errors.New("there is no " + LockFile + "; write it with: skillvisa repo init")

// Repository is one reading of a repository's files and lock.
type Repository struct {
	// Root is real and absolute.
	Root string
	// Here is the working folder, relative to Root.
	Here   string
	Survey *discover.Survey
	// Entries holds each command that the files or the lock give.
	Entries []*Entry

	// lock holds the pinned commands. It is nil only if there is no lock.
	lock []*discover.Command
}

// Entry is a command, and how it differs from the lock.
type Entry struct {
	*discover.Command
	Changes []string `json:"changes"`
	// undefined is true for a command of the lock that the files do not give.
	undefined bool
}

// slot is what a command provides.
type slot struct{ capability, component, environment string }

func slotOf(command *discover.Command) slot {
	return slot{command.Capability, command.Component, command.Environment}
}

// Open reads the repository that holds workDir, looking no higher than project.
func Open(project, workDir string) (*Repository, error) {
	root, here, err := findRoot(project, workDir)
	if err != nil {
		return nil, err
	}
	return read(root, here)
}

// Reopen reads the same repository as it is now.
func (r *Repository) Reopen() (*Repository, error) { return read(r.Root, r.Here) }

func read(root, here string) (r *Repository, err error) {
	r = &Repository{Root: root, Here: here}
	if r.lock, err = readLock(root); err != nil {
		return nil, err
	}
	if r.Survey, err = discover.Read(root); err != nil {
		return nil, err
	}
	r.compareWithLock()
	return r, nil
}

// findRoot takes the nearest folder with a lock, else the project. A folder that the project's
// survey would set aside, such as an example in testdata, is a repository of its own.
func findRoot(project, workDir string) (root, here string, err error) {
	if workDir, err = filepath.EvalSymlinks(workDir); err != nil {
		return "", "", err
	}
	if project == "" {
		return workDir, ".", nil
	}
	if project, err = filepath.EvalSymlinks(project); err != nil {
		return "", "", err
	}
	here, inside := repopath.Relative(project, workDir)
	if !inside {
		return workDir, ".", nil
	}
	root = workDir
	for _, folder := range repopath.Upward(here) {
		dir := filepath.Join(project, filepath.FromSlash(folder))
		_, err := os.Lstat(filepath.Join(dir, filepath.FromSlash(LockFile)))
		if err == nil || folder == "." && !discover.SetAside(here) {
			root = dir
			break
		}
		if discover.SetAside(folder) && discover.HasManifest(dir) {
			root = dir
		}
	}
	here, _ = repopath.Relative(root, workDir)
	return root, here, nil
}

// Locked reports whether the repository has a lock.
func (r *Repository) Locked() bool { return r.lock != nil }

// Facts describes a command to policy.
func (r *Repository) Facts(entry *Entry) *facts.Command {
	status := "match"
	if !r.Locked() {
		status = "absent"
	} else if len(entry.Changes) > 0 {
		status = "drifted"
	}
	return &facts.Command{
		Capability: entry.Capability, Component: entry.Component, Environment: entry.Environment,
		Executable: entry.Executable, Arguments: entry.Arguments, WorkingDirectory: entry.WorkingDirectory,
		Effects: entry.Effects, Source: entry.Source, Evidence: entry.Evidence,
		Root: r.Root, Calls: entry.Calls, Problems: entry.Problems, Secrets: entry.Secrets,
		Lock: facts.CommandLock{Status: status, Changes: append([]string{}, entry.Changes...)},
	}
}

// Unreadable returns the problems that leave no dependable answer: those of the root component, of
// workflows, and of any other component from which the lock has commands.
func (r *Repository) Unreadable() []facts.Problem {
	return slices.DeleteFunc(slices.Clone(r.Survey.Problems), func(problem facts.Problem) bool {
		ofRoot := discover.Concerns(problem, ".", discover.Local) || discover.Concerns(problem, ".", discover.CI)
		return !ofRoot && !slices.ContainsFunc(r.Entries, func(entry *Entry) bool {
			return entry.undefined && discover.Concerns(problem, entry.Component, entry.Environment)
		})
	})
}
