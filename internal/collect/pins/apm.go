package pins

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/lock"
)

// The locks that other installers keep in a project.
const (
	apmLockFile    = "apm.lock.yaml"
	apmOldLockFile = "apm.lock"
	cliLockFile    = "skills-lock.json"
)

// ProjectLocks names the lock files that are read from a project's folder.
func ProjectLocks() []string {
	return []string{lock.LockFile, cliLockFile, apmLockFile, apmOldLockFile}
}

// apmLock is an apm.lock.yaml: the files that apm deployed, by their paths from the project.
type apmLock struct {
	files   fileTable
	origins map[string]apmDependency
	err     error
}

type apmDependency struct {
	Repository string `yaml:"repo_url"`
	Host       string `yaml:"host"`
	Port       string `yaml:"port"`
	// Kind is empty for a git repository.
	Kind   string            `yaml:"source"`
	Path   string            `yaml:"virtual_path"`
	Ref    string            `yaml:"resolved_ref"`
	Commit string            `yaml:"resolved_commit"`
	Files  []string          `yaml:"deployed_files"`
	Hashes map[string]string `yaml:"deployed_file_hashes"`
}

func (d apmDependency) fetch() Fetch {
	if d.Kind != "" && d.Kind != "git" {
		return Fetch{}
	}
	if d.Port != "" {
		d.Host = cmp.Or(d.Host, "github.com") + ":" + d.Port
	}
	return Fetch{URL: withHost(d.Repository, d.Host), Ref: d.Ref, Commit: d.Commit, Path: d.Path}
}

// projectOf gives the folder in which an installer ran to fill root, a folder such as .agents/skills.
func projectOf(root string) (string, bool) {
	agent := filepath.Dir(root)
	return filepath.Dir(agent), strings.HasPrefix(filepath.Base(agent), ".")
}

// isUserRoot reports whether root is such as ~/.agents/skills or ~/.config/opencode/skills, or one of those moved by a variable.
func (r *Records) isUserRoot(root string) bool {
	project, hidden := projectOf(root)
	return r.home != "" && (hidden && project == r.home || project == filepath.Join(r.home, ".config") || slices.Contains(r.userRoots, root))
}

func (r *Records) apmFor(root string) []finder {
	var finders []finder
	if project, ok := projectOf(root); ok {
		find := r.apmFinder(filepath.Join(project, apmLockFile), project, root)
		if find == nil {
			find = r.apmFinder(filepath.Join(project, apmOldLockFile), project, root)
		}
		finders = append(finders, find)
	}
	if r.isUserRoot(root) {
		finders = append(finders, r.apmFinder(filepath.Join(r.home, ".apm", apmLockFile), r.home, root))
	}
	return finders
}

func (r *Records) apmFinder(file, project, root string) finder {
	stored := r.apmLocks.get(file, readAPMLock)
	prefix, err := filepath.Rel(project, root)
	if safefs.IsAbsent(stored.err) || err != nil {
		return nil
	}
	return func(id string) record {
		if stored.err != nil {
			return corrupt(sourceAPM, file, stored.err)
		}
		dir := path.Join(filepath.ToSlash(prefix), id)
		recorded := stored.files.below(dir)
		if _, listed := stored.origins[dir]; !listed && len(recorded) == 0 {
			return nil
		}
		dependency := stored.origins[dir]
		if dependency.Repository == "" {
			dependency = stored.origins[dir+"/SKILL.md"]
		}
		pin, from := facts.Pin{Source: sourceAPM, File: file, ID: id, Origin: origin(dependency.Repository, dependency.Commit)}, dependency.fetch()
		from.Global = project == r.home
		return func(t *tree) facts.Pin { return t.fetched(t.compareAPM(pin, recorded), from) }
	}
}

func (t *tree) compareAPM(pin facts.Pin, recorded map[string]string) facts.Pin {
	t.dropUnpinned(recorded)
	present := t.listing.Hashes()
	var unchecked []string
	for name, hash := range recorded {
		_, held := t.held[name]
		switch {
		case present[name] == "" && hash == "":
			// An entry without a hash may be a folder.
			delete(recorded, name)
		case present[name] == "" || present[name] == hash:
		case hash == "":
			unchecked, recorded[name] = append(unchecked, name), present[name]
		case held:
			present[name] = t.converted(name, present[name], toLF)
		}
	}
	if len(recorded) == len(unchecked) {
		pin.Status, pin.Detail = Unverifiable, "apm recorded no file hashes for it"
		return pin
	}
	pin = t.compareFiles(pin, recorded, present)
	switch changes := pin.Changes; {
	case pin.Status == Match && len(unchecked) > 0:
		pin.Status, pin.Detail = Unverifiable, "apm recorded no hash for "+slices.Min(unchecked)
	case pin.Status == Mismatch && len(changes.Changed)+len(changes.Renamed)+len(changes.Removed) == 0:
		pin.Caveat = "apm records the files that it deployed, not that the folder holds no others"
	}
	return pin
}

func readAPMLock(file string) *apmLock {
	content, err := readRecord(file)
	if err != nil {
		return &apmLock{err: err}
	}
	stored, err := parseAPMLock(content)
	if err != nil {
		return &apmLock{err: fmt.Errorf("%s: %w; restore it or run apm install", file, err)}
	}
	return stored
}

func parseAPMLock(content []byte) (*apmLock, error) {
	var document struct {
		Version      string            `yaml:"lockfile_version"`
		Dependencies []apmDependency   `yaml:"dependencies"`
		LocalFiles   []string          `yaml:"local_deployed_files"`
		LocalHashes  map[string]string `yaml:"local_deployed_file_hashes"`
	}
	if err := yaml.Unmarshal(content, &document); err != nil {
		return nil, err
	}
	if document.Version == "" && document.Dependencies == nil {
		return nil, errors.New("it has no lockfile_version")
	}
	hashes, origins := map[string]string{}, map[string]apmDependency{}
	for _, dependency := range append(document.Dependencies, apmDependency{Files: document.LocalFiles, Hashes: document.LocalHashes}) {
		for _, name := range slices.AppendSeq(dependency.Files, maps.Keys(dependency.Hashes)) {
			clean := path.Clean(strings.ReplaceAll(name, `\`, "/"))
			hashes[clean] = cmp.Or(strings.ToLower(strings.TrimPrefix(dependency.Hashes[name], "sha256:")), hashes[clean])
			origins[clean] = dependency
		}
	}
	return &apmLock{files: newFileTable(hashes), origins: origins}, nil
}
