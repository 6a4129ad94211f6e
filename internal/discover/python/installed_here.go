package python

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// InstalledHere tells a real folder of packages that was made on this machine from one that came with a clone
// or an archive: its environment records the path at which it now lies, and git tracks nothing of it.
func InstalledHere(site string) bool {
	prefix := filepath.Dir(filepath.Dir(site))
	if filepath.Base(filepath.Dir(site)) != "Lib" {
		prefix = filepath.Dir(prefix)
	}
	return strings.HasSuffix(site, "-packages") && recordsOwnPath(prefix) && !mayBeTracked(site)
}

func recordsOwnPath(prefix string) bool {
	// Only the first path counts, or a file could hold a list of guesses.
	recorded := regexp.MustCompile(`(?m)(?:^[ \t]*(?:export |@?set "?)?VIRTUAL_ENV=|^@for .* in \(| (?:-p|--prefix) )(?:"(/[^"]*|\w:[^"]*)"|'(/[^']*)'|(/\S*|\w:[^"\r\n]*))`)
	return slices.ContainsFunc([]string{"bin/activate", "Scripts/activate.bat", "conda-meta/history"}, func(name string) bool {
		match := recorded.FindStringSubmatch(strings.Join(lines(filepath.Join(prefix, name)), "\n"))
		if match == nil {
			return false
		}
		// A path such as /proc/self/cwd would be right anywhere.
		path := filepath.Clean(strings.Join(match[1:], ""))
		return !workdir.Within(path, "/proc") && !workdir.Within(path, "/dev") && workdir.Same(path, prefix)
	})
}

func mayBeTracked(folder string) bool {
	repo := workdir.RepoOf(folder)
	if repo == "" {
		return false
	}
	index, searchable := workdir.Index(repo)
	return !searchable || bytes.Contains(index, bytes.ToLower([]byte(filepath.ToSlash(folder[len(repo)+1:])+"/")))
}
