package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/python"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/internal/enforce/hookinstall"
)

func examineHooks(ctx context.Context, a *app) (all []diagnosis) {
	binary, err := ownBinary()
	if err != nil {
		return []diagnosis{{"fail", "hooks", err.Error()}}
	}
	inspector := hookinstall.Inspector{Places: a.hookPlaces(), Binary: binary, Sites: a.pythonSites()}
	for _, harness := range hook.Harnesses() {
		if a.options.Harness != "" && a.options.Harness != harness {
			continue
		}
		for _, status := range inspector.Inspect(ctx, harness) {
			report := func(level, message string) {
				all = append(all, diagnosis{level, "hooks", fmt.Sprintf("%s, %s: %s", harness, a.where.Short(status.File), message)})
			}
			if len(status.Proven) > 0 && !status.Disabled {
				report("ok", "refused a throw-away denied skill on "+strings.Join(status.Proven, ", "))
			}
			for _, failure := range status.Failures {
				report("fail", failure)
			}
			for _, warning := range status.Warnings {
				report("warn", warning)
			}
		}
	}
	if len(all) == 0 {
		return []diagnosis{{"warn", "hooks", "none is installed, so agents load skills without asking; see skillvisa hook install --help"}}
	}
	return all
}

// pythonSites lists the active environment's folders of packages, and those of the project's usual environments.
func (a *app) pythonSites() (sites []string) {
	found := python.Find(a.where.Dir, a.where.Home).ImportPath
	for _, name := range []string{".venv", "venv"} {
		if site, err := hookinstall.SitePackages(filepath.Join(a.where.Project, name)); err == nil {
			found = append(found, site)
		}
	}
	for _, site := range found {
		if site = workdir.Real(site); !slices.Contains(sites, site) {
			sites = append(sites, site)
		}
	}
	return sites
}
