package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// workspace is a hook's view from one working folder. It opens each part only when an event needs it.
type workspace struct {
	// machine knows the harness's own roots, and reads no configuration.
	machine func() *harness.Machine
	finder  func() harness.Finder
	// everyRoot adds the roots of the other harnesses and of the configuration.
	everyRoot func() *harness.Machine
	gate      func() (*policy.Gate, error)
	// holders and gated remember answers, as one pattern in a command can name thousands of files.
	holders map[string][]string
	gated   map[string]bool
}

func (a *app) workspace(dir string) (hook.Workspace, error) {
	where, err := workdir.Find(dir)
	if err != nil {
		return nil, err
	}
	gateOptions, configOptions := a.options, a.configOptions()
	gateOptions.Dir, configOptions.Dir = where.Dir, where.Dir
	w := &workspace{holders: map[string][]string{}, gated: map[string]bool{}}
	// Only an unknown harness is an error to New, and the name is that of a subcommand.
	w.machine = sync.OnceValue(func() *harness.Machine {
		machine, _ := harness.New(where, gateOptions.Harness, nil)
		return machine
	})
	configured := sync.OnceValue(func() (roots []harness.Root) {
		if c, err := config.Load(configOptions); err == nil {
			return c.Roots
		}
		// Broken configuration must not block events that concern no skill. The gate reports it for those that do.
		for _, root := range configOptions.Roots {
			roots = append(roots, harness.Root{Path: where.Abs(root.Path), Tier: root.Tier})
		}
		return roots
	})
	w.everyRoot = sync.OnceValue(func() *harness.Machine {
		machine, _ := harness.New(where, "", configured())
		return machine
	})
	w.finder = sync.OnceValue(func() harness.Finder {
		machine, _ := harness.New(where, gateOptions.Harness, configured())
		return machine.Finder()
	})
	w.gate = sync.OnceValues(func() (*policy.Gate, error) { return policy.Open(gateOptions) })
	return w, nil
}

func (w *workspace) Has(name string) (bool, error) { return w.finder()(name) }

func (w *workspace) Holding(path string) []string {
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
			_, err := w.everyRoot().ResolveInRoots(folder, "")
			gated = err == nil
		}
		w.gated[folder] = gated
	}
	return gated
}

func (w *workspace) Preloads(agent string) ([]string, error) { return w.machine().Preloads(agent) }

func (w *workspace) CheckName(ctx context.Context, name string) (*decision.Result, error) {
	gate, err := w.gate()
	if err != nil {
		return nil, err
	}
	result, err := gate.CheckID(ctx, name)
	if err != nil || !result.Decision.Allow || result.Skill.Path != "" || result.Skill.Tier == facts.TierBundled {
		return result, err
	}
	// The harness is loading something, and may know one of these by the name.
	for _, path := range w.machine().Resembling(name) {
		if similar, err := gate.Check(ctx, path); err != nil || !similar.Decision.Allow {
			return similar, err
		}
	}
	return result, nil
}

func (w *workspace) CheckPath(ctx context.Context, path string) (*decision.Result, error) {
	gate, err := w.gate()
	if err != nil {
		return nil, err
	}
	return gate.Check(ctx, path)
}
