package policy

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
)

// manyPaths is the number of paths from which it is cheaper to learn every root than to look into each folder.
const manyPaths = 1000

// holding returns the skills that contain any of the absolute paths, as written or with their links resolved.
// For a path in a plugin but in none of its skills, it returns the plugin.
func (w *workspace) holding(ctx context.Context, paths []string) (skills []string) {
	resolved, above := map[string]string{}, map[string]string{}
	var latest listing
	for _, path := range paths {
		if ctx.Err() != nil {
			break
		}
		parent, name := filepath.Split(path)
		if _, known := resolved[parent]; !known {
			resolved[parent] = realFolder(parent, above)
			if folder := resolved[parent]; len(paths) >= manyPaths {
				if latest = list(folder); latest.unmarked() {
					w.markers[folder], w.near[folder] = w.around(filepath.Dir(folder)), w.nearPlugins(filepath.Dir(folder))
				}
			}
			skills = append(skills, w.around(resolved[parent])...)
			// A link can lead out of a skill, and is still that skill's.
			skills = append(skills, w.around(filepath.Clean(parent))...)
		}
		target := filepath.Join(resolved[parent], name)
		kind, err := latest.typeOf(target)
		if kind&os.ModeSymlink != 0 {
			target = workdir.Real(target)
			skills = append(skills, w.around(filepath.Dir(target))...)
			kind, err = latest.typeOf(target)
		}
		folder := filepath.Dir(target)
		switch {
		case err != nil:
			continue
		case kind.IsDir() && (len(paths) < manyPaths || w.mayBeSkill(target)):
			folder = target
			skills = append(skills, w.around(target)...)
		case !kind.IsDir() && filepath.Ext(target) == ".md" && w.machine().IsCommand(target):
			skills = append(skills, target)
			continue
		}
		if len(w.around(folder)) == 0 {
			// A link can lead out of a plugin too.
			skills = append(skills, w.pluginsAround(folder, resolved[parent], filepath.Clean(parent))...)
		}
	}
	return skills
}

// around returns the skills that are a folder or hold it.
func (w *workspace) around(folder string) []string {
	skills, known := w.markers[folder]
	if !known {
		if parent := filepath.Dir(folder); parent != folder {
			skills = w.around(parent)
		}
		if skill := harness.SkillAt(folder); skill != "" && w.isGated(skill) {
			skills = append(slices.Clip(skills), skill)
		}
		w.markers[folder] = skills
	}
	return skills
}

// pluginsAround returns the plugins that hold the folders outside their skills.
func (w *workspace) pluginsAround(folders ...string) (plugins []string) {
	for _, folder := range slices.Compact(folders) {
		plugin, known := w.plugins[folder]
		if !known {
			if len(w.around(folder)) == 0 && (w.nearPlugins(folder) || w.session != nil && len(w.session.Launch.Plugins) > 0) {
				plugin = w.pluginFolder()(folder)
			}
			w.plugins[folder] = plugin
		}
		if plugin != "" {
			plugins = append(plugins, plugin)
		}
	}
	return plugins
}

// nearPlugins is false for nearly every folder, which spares reading the harnesses' records of plugins.
func (w *workspace) nearPlugins(folder string) bool {
	near, known := w.near[folder]
	if !known {
		parent := filepath.Dir(folder)
		near = parent != folder && w.nearPlugins(parent) || harness.MayHoldPlugins(folder)
		w.near[folder] = near
	}
	return near
}

// mayBeSkill is false for a folder of the project that no root can hold.
func (w *workspace) mayBeSkill(folder string) bool {
	if !w.where.InProject(folder) || strings.Contains(folder[len(w.where.Project):], "skills") {
		return true
	}
	every, broken := w.everyRoot()
	return broken != nil || every.InRoot(folder) || w.machine().InRoot(folder)
}

// isGated tells a skill from a folder that merely has a SKILL.md or a skill.py.
func (w *workspace) isGated(folder string) bool {
	gated, known := w.gated[folder]
	if !known {
		if gated = w.machine().IsStray(folder) || w.machine().InRoot(folder); !gated {
			// While configuration is broken any folder may lie in a root, and the gate reports the fault.
			_, broken := w.everyRoot()
			gated = broken != nil || w.reached()(folder)
		}
		w.gated[folder] = gated
	}
	return gated
}

// protected returns the first of the paths that holds policy, or that the hook depends on. It reads no configuration.
func (w *workspace) protected(writes, removes []string) []string {
	if len(writes)+len(removes) == 0 {
		return nil
	}
	binary, _ := os.Executable()
	own := slices.Concat(w.layers, harness.Named(w.harness).HookSettings(w.where), []string{
		binary, config.OrganisationFolder(), config.UserFolder(w.where), config.UserFolder(w.where.Under(nil)),
	})
	if w.where.Project != "" {
		own = append(own, filepath.Join(w.where.Project, ".skillvisa"))
	}
	var places []string
	for _, place := range slices.Compact(slices.Sorted(slices.Values(own))) {
		if place != "" {
			places = append(places, w.where.Abs(place), workdir.Real(w.where.Abs(place)))
		}
	}
	resolved := map[string]string{}
	for i, path := range slices.Concat(writes, removes) {
		parent, name := filepath.Split(path)
		if _, known := resolved[parent]; !known {
			resolved[parent] = workdir.Real(parent)
		}
		path = filepath.Join(resolved[parent], name)
		target := path
		if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 {
			target = workdir.Real(path)
		}
		for _, place := range places {
			if workdir.Within(path, place) || workdir.Within(target, place) || i >= len(writes) && workdir.Within(place, path) && workdir.Exists(place) {
				return []string{path}
			}
		}
	}
	return nil
}
