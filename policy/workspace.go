package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
)

// workspace is a harness's view from one working folder. Most of a hook's events concern no skill, so each part opens only when it is needed.
type workspace struct {
	harness string
	// machine knows the harness's own roots, and reads no configuration.
	machine func() *harness.Machine
	finder  func() harness.Finder
	// everyRoot adds the roots of the other harnesses and of the configuration.
	everyRoot func() (*harness.Machine, error)
	gate      func() (*Gate, error)

	// holders and gated remember answers, as one pattern in a command can name thousands of files.
	holders map[string][]string
	gated   map[string]bool
}

func newWorkspace(options Options) (*workspace, error) {
	where, err := workdir.Find(options.Dir)
	if err == nil {
		err = harness.CheckName(options.Harness)
	}
	if err != nil {
		return nil, err
	}
	options.Dir = where.Dir
	configured := func() ([]harness.Root, error) {
		c, err := config.Load(options.layers())
		if err != nil {
			return nil, err
		}
		return c.Roots, nil
	}
	return lazyWorkspace(where, options.Harness, configured, func() (*Gate, error) { return Open(options) }), nil
}

// workspace is the view of a gate that is open already.
func (g *Gate) workspace() *workspace {
	return lazyWorkspace(g.config.Place, g.options.Harness, func() ([]harness.Root, error) { return g.config.Roots, nil }, func() (*Gate, error) { return g, nil })
}

func lazyWorkspace(where workdir.Place, only string, configured func() ([]harness.Root, error), open func() (*Gate, error)) *workspace {
	configured = sync.OnceValues(configured)
	machine := func(only string, roots []harness.Root) *harness.Machine {
		// Only an unknown harness is an error, and the name has been checked.
		m, _ := harness.New(where, only, roots)
		return m
	}
	return &workspace{
		harness: only,
		machine: sync.OnceValue(func() *harness.Machine { return machine(only, nil) }),
		finder: sync.OnceValue(func() harness.Finder {
			roots, err := configured()
			if err != nil {
				// The roots are not known, so any word may name a skill.
				return func(string) (bool, error) { return false, err }
			}
			return machine(only, roots).Finder()
		}),
		everyRoot: sync.OnceValues(func() (*harness.Machine, error) {
			roots, err := configured()
			return machine("", roots), err
		}),
		gate:    sync.OnceValues(open),
		holders: map[string][]string{}, gated: map[string]bool{},
	}
}

// holding returns the skills that contain an absolute path.
func (w *workspace) holding(path string) []string {
	// Only a Markdown file can be a skill by itself, so the rest of a folder's files share one answer.
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && filepath.Ext(path) != ".md" {
		path, _ = filepath.Split(path)
	}
	skills, known := w.holders[path]
	if !known {
		folders := w.machine().Holding(path)
		if strings.Contains(path, "..") {
			folders = append(folders, w.machine().Holding(workdir.Real(path))...)
		}
		skills = slices.DeleteFunc(folders, func(folder string) bool { return !w.isGated(folder) })
		w.holders[path] = skills
	}
	return skills
}

// isGated tells a skill from a folder that merely has a SKILL.md or a skill.py.
func (w *workspace) isGated(folder string) bool {
	gated, known := w.gated[folder]
	if !known {
		if gated = w.machine().IsStray(folder) || w.machine().InRoot(folder); !gated {
			// While configuration is broken any folder may lie in a root, and the gate reports the fault.
			every, broken := w.everyRoot()
			_, err := every.ResolveInRoots(folder, "")
			gated = err == nil || broken != nil
		}
		w.gated[folder] = gated
	}
	return gated
}
