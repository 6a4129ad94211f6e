package harness

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// largeFolder is the number of folders below one at which the search asks whether it is build output.
const largeFolder = 200

// queuedFolder is a folder that the search has met.
type queuedFolder struct {
	path    string
	parent  *queuedFolder
	below   int
	dropped bool
}

func (f *queuedFolder) isDropped() bool { return f != nil && (f.dropped || f.parent.isDropped()) }

// eachFolder visits top and the folders below it, nearest first, and goes on below those that visit accepts.
// It gives up on large build output, and returns what else it could not cover.
func (m *Machine) eachFolder(top string, skip func(name string) bool, visit func(folder string, names []safefs.Entry) bool) (missed []unsearchedPlace) {
	isOutput := buildOutput(m.Repo)
	queue, visited := []*queuedFolder{{path: top}}, 0
	for i := 0; i < len(queue); i++ {
		folder := queue[i]
		if folder.isDropped() {
			continue
		}
		if visited++; visited > maxRepositoryFolders {
			return append(missed, unsearchedPlace{top, pastTheLimit})
		}
		names, err := m.session.list(folder.path)
		switch {
		case errors.Is(err, safefs.ErrTooLarge):
			missed = append(missed, unsearchedPlace{folder.path, tooManyNames})
		case err != nil && canEnter(folder.path):
			missed = append(missed, unsearchedPlace{folder.path, notListable})
		}
		if !visit(folder.path, names) {
			continue
		}
		before := len(queue)
		for _, name := range names {
			if name.Type.IsDir() && !skip(name.Name) {
				queue = append(queue, &queuedFolder{path: filepath.Join(folder.path, name.Name), parent: folder})
			}
		}
		for above := folder; above.parent != nil; above = above.parent {
			wasSmall := above.below < largeFolder
			if above.below += len(queue) - before; wasSmall && above.below >= largeFolder {
				above.dropped = isOutput(above.path)
			}
		}
	}
	return missed
}

// buildOutput returns a test for folders that git ignores, and in which it tracks no skills. No clone can bring a skill in one.
func buildOutput(repo string) func(folder string) bool {
	tracked := sync.OnceValues(func() (paths []string, known bool) {
		index, known := workdir.Index(repo)
		for entry := range strings.SplitSeq(string(index), "\x00") {
			// Each harness keeps a subfolder's skills in a dot folder.
			if strings.Contains(entry, "/.") {
				paths = append(paths, entry)
			}
		}
		return paths, known
	})
	return func(folder string) bool {
		if !workdir.Within(folder, repo) || !isIgnored(repo, strings.Split(relative(folder, repo), "/")) {
			return false
		}
		paths, known := tracked()
		return known && !slices.ContainsFunc(paths, func(path string) bool {
			_, below, inside := strings.Cut(path, strings.ToLower(relative(folder, repo)))
			return inside && slices.ContainsFunc(registered, func(h *Harness) bool {
				return slices.ContainsFunc(h.subfolders.holders, func(holder string) bool { return strings.Contains(below, "/"+holder) })
			})
		})
	}
}

func isIgnored(repo string, names []string) bool {
	var patterns []gitignore.Pattern
	for depth := range names {
		// Without this file, more is searched rather than less.
		text, _ := textfile.Read(filepath.Join(repo, filepath.Join(names[:depth]...), ".gitignore"), maxSettingsBytes)
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, names[:depth]))
			}
		}
	}
	return gitignore.NewMatcher(patterns).Match(names, true)
}
