package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/leftover"
	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
)

const (
	maxFoldersPerRoot = 500_000
	maxNamesPerFolder = 2_000_000
)

// entry is a skill as the walk of one root met it.
type entry struct {
	// rel is the slash-separated way from the root, and empty for the root itself.
	rel  string
	real string
	// markdown is the real name of its SKILL.md, if it has one.
	markdown   string
	linkedFile bool
	python     bool
	// single is true for a skill that is one file.
	single     bool
	belowSkill bool
	// problem says why the folder could not be searched.
	problem *facts.Problem

	readHeader sync.Once
	cached     manifest.Header
}

func (e *entry) isSkill() bool { return e.markdown != "" || e.python || e.single }

func (e *entry) header() manifest.Header {
	e.readHeader.Do(func() {
		if e.markdown != "" {
			e.cached = manifest.ReadHeader(filepath.Join(e.real, e.markdown))
		}
	})
	return e.cached
}

func (e *entry) depth() int {
	if e.rel == "" {
		return 0
	}
	return strings.Count(e.rel, "/") + 1
}

func (e *entry) id() string {
	if e.rel == "" {
		return filepath.Base(e.real)
	}
	return e.rel
}

func (e *entry) folderName() string { return path.Base(e.id()) }

func (e *entry) hidden() bool { return strings.HasPrefix(e.rel, ".") || strings.Contains(e.rel, "/.") }

// exactName is false for a skill.md that harnesses would not find under the name SKILL.md.
func (e *entry) exactName() bool { return e.markdown == "SKILL.md" || runtime.GOOS != "linux" }

// note records a name in the entry's folder if it marks a skill.
func (e *entry) note(name string, kind fs.FileMode) {
	switch {
	case kind.IsDir():
	case strings.EqualFold(name, "SKILL.md") && e.markdown != "SKILL.md":
		e.markdown, e.linkedFile = name, kind&fs.ModeSymlink != 0
	case name == "skill.py" || runtime.GOOS != "linux" && strings.EqualFold(name, "skill.py"):
		e.python = true
	}
}

// probe looks at one folder without listing it. It returns nil if that is no skill.
func probe(folder, rel string) *entry {
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return nil
	}
	e := &entry{rel: rel, real: resolved}
	for _, name := range markerNames {
		if info, err := os.Lstat(filepath.Join(resolved, name)); err == nil {
			e.note(name, info.Mode())
		}
	}
	if !e.isSkill() {
		return nil
	}
	return e
}

// walker finds all that the most lenient harness could load below one folder.
type walker struct {
	commands bool
	// workflows has JavaScript files taken in place of Markdown.
	workflows bool
	// headers has frontmatter read during the walk, while that is parallel.
	headers bool
	// leavesSkills has links followed out of skills too, unless they lead to somewhere below top.
	leavesSkills bool
	top          string

	folders atomic.Int64
	mu      sync.Mutex
	entries []*entry
	notices []string
}

// step is a folder being walked, with the chain of those above it.
type step struct {
	rel, real  string
	parent     *step
	belowSkill bool
	// sealed is true inside a skill, where links are facts and are not followed.
	sealed bool
}

func (w *walker) walk(resolved string) {
	if w.commands && isFile(resolved) {
		w.found(&entry{real: resolved, single: true})
		return
	}
	w.top = resolved
	w.visit(&step{real: resolved})
	slices.SortFunc(w.entries, func(a, b *entry) int { return strings.Compare(a.rel, b.rel) })
	slices.Sort(w.notices)
}

func (w *walker) found(e *entry) {
	if w.headers {
		e.header()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.entries = append(w.entries, e)
}

func (w *walker) notice(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notices = append(w.notices, fmt.Sprintf(format, args...))
}

func (w *walker) visit(at *step) {
	here := &entry{rel: at.rel, real: at.real, belowSkill: at.belowSkill}
	names, err := w.list(at.real)
	switch {
	case errors.Is(err, safefs.ErrTooLarge):
		here.problem = &facts.Problem{Code: "limit", Message: "could not be searched for skills: past the limit of 500,000 folders in a root, or 2,000,000 names in a folder"}
	case err == nil, errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENAMETOOLONG):
		// No harness can open a path that is too long either.
	case !at.sealed:
		here.problem = &facts.Problem{Code: "unreadable", Message: "could not be searched for skills: " + safefs.Cause(err).Error()}
	}
	for _, name := range names {
		if !w.commands {
			here.note(name.Name, name.Type)
		}
	}
	if here.isSkill() || here.problem != nil {
		w.found(here)
	}
	below := step{parent: at, belowSkill: at.belowSkill || here.markdown == "SKILL.md"}
	below.sealed = at.sealed || at.rel != "" && (here.markdown == "SKILL.md" || here.python && !w.headers)

	names = slices.DeleteFunc(names, func(name safefs.Entry) bool { return name.Type.IsRegular() && !w.commands })
	parallel.ForEach(len(names), func(i int) { w.child(below, names[i]) })
}

func (w *walker) list(folder string) ([]safefs.Entry, error) {
	switch count := w.folders.Add(1); {
	case count == maxFoldersPerRoot:
		return nil, safefs.ErrTooLarge
	case count > maxFoldersPerRoot:
		return nil, nil
	}
	return safefs.List(folder, maxNamesPerFolder)
}

func (w *walker) child(at step, name safefs.Entry) {
	// The parts are clean already, and cleaning them again would show in a cold check.
	at.rel = strings.TrimPrefix(at.parent.rel+"/"+name.Name, "/")
	at.real = strings.TrimSuffix(at.parent.real, string(filepath.Separator)) + string(filepath.Separator) + name.Name
	kind := name.Type
	if kind&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		var ok bool
		if kind, ok = w.follow(&at, name.Name); !ok {
			return
		}
	}
	switch {
	case !kind.IsDir():
		if w.commands && strings.HasSuffix(name.Name, singleSuffix(w.workflows)) && !isLeftover(at.real) {
			w.found(&entry{rel: at.rel, real: at.real, single: true})
		}
	case name.Name == ".git":
		if e := probe(at.real, at.rel); e != nil && !w.commands {
			w.found(e)
		}
	default:
		w.visit(&at)
	}
}

// follow moves at to a link's target, unless the link is dead, loops, or belongs to a skill.
func (w *walker) follow(at *step, name string) (fs.FileMode, bool) {
	if at.sealed && !w.leavesSkills || strings.EqualFold(name, "SKILL.md") && !w.commands {
		return 0, false
	}
	target, err := filepath.EvalSymlinks(at.real)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(target)
	}
	if at.sealed && (err != nil || !info.IsDir() || workdir.Within(target, w.top)) {
		return 0, false
	}
	if err != nil {
		w.notice("%s is a dead link or a loop (%v); remove it", at.real, safefs.Cause(err))
		return 0, false
	}
	for above := at.parent; above != nil; above = above.parent {
		if above.real == target {
			w.notice("%s is a link that loops back to %s; remove it", at.real, target)
			return 0, false
		}
	}
	at.real = target
	return info.Mode(), true
}

func isLeftover(file string) bool {
	name := filepath.Base(file)
	if !leftover.Named(name) {
		return false
	}
	head, _ := safefs.ReadHead(file, leftover.HeadSize)
	return leftover.Is(name, head)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isThere(path string) bool {
	_, err := os.Stat(path)
	return err == nil || os.IsPermission(err)
}

// markerNames are the files of which one makes a folder a skill.
var markerNames = []string{"SKILL.md", "skill.md", "Skill.md", "SKILL.MD", "skill.py"}

// singleSuffix ends the name of a skill that is one file.
func singleSuffix(workflows bool) string {
	if workflows {
		return ".js"
	}
	return ".md"
}
