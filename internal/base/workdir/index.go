package workdir

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

const maxIndexBytes = 256 << 20

// Index returns git's index of a repository in lower case, to be searched for the paths that git tracks.
// It starts no program. An index that is not searchable may hold anything.
func Index(repo string) (index []byte, searchable bool) {
	git := filepath.Join(repo, ".git")
	// In a worktree or a submodule, .git is a file that names the folder.
	if pointer, err := safefs.ReadFile(git, 1<<16); err == nil {
		git = Place{}.From(repo, strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir: ")))
	}
	shared, _ := fs.Glob(os.DirFS(git), "sharedindex.*")
	for _, name := range append(shared, "index") {
		part, err := safefs.ReadFile(filepath.Join(git, name), maxIndexBytes)
		// Version 4 abbreviates its paths.
		if err != nil && !safefs.IsAbsent(err) || bytes.HasPrefix(part, []byte("DIRC\x00\x00\x00\x04")) {
			return nil, false
		}
		index = append(index, bytes.ToLower(part)...)
	}
	return index, true
}
