package launch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/collect/snapshot"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/lock"
)

// privateCopy is the judged bytes of a skill, or of its whole plugin.
type privateCopy struct {
	from, to string
	// startsInside is true if the script's working folder is in the copy.
	startsInside bool
	// stamps tell afterwards which files of a writable copy were changed.
	stamps map[string]stamp
}

type stamp struct{ size, modified int64 }

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

// of is the place in the copy of a real path that lies in the original.
func (c *privateCopy) of(path string) string { return c.to + strings.TrimPrefix(path, c.from) }

// plugin is the one that was judged with the skill and holds it, or nil. Scripts use the files that it shares.
func (s *Script) plugin() *facts.Skill {
	if plugin := s.Skill.Plugin.Document; plugin != nil && plugin.Digest == s.Skill.Plugin.Digest && workdir.Within(filepath.Dir(s.Skill.Path), plugin.Path) {
		return plugin
	}
	return nil
}

// top is the folder that a run copies.
func (s *Script) top() string {
	if plugin := s.plugin(); plugin != nil {
		return plugin.Path
	}
	return s.Skill.Path
}

func (p *Prepared) makeCopy(spec *sandbox.Spec) error {
	script := p.script
	p.copy = privateCopy{from: script.top(), to: filepath.Join(p.private, "skill", filepath.Base(script.top()))}
	if err := snapshot.Copy(script.Skill, p.copy.of(script.Skill.Path)); err != nil {
		return err
	}
	if plugin := script.plugin(); plugin != nil {
		rest := *plugin
		rest.Files = slices.DeleteFunc(slices.Clone(rest.Files), func(file lock.File) bool {
			return workdir.Within(filepath.Join(rest.Path, file.Path), script.Skill.Path)
		})
		rest.Symlinks = slices.DeleteFunc(slices.Clone(rest.Symlinks), func(link lock.Link) bool {
			return workdir.Within(filepath.Join(rest.Path, link.Path), script.Skill.Path)
		})
		if err := snapshot.Copy(&rest, p.copy.to); err != nil {
			return err
		}
	}
	if script.Skill.IsPlugin() || script.Skill.Plugin.Path == p.copy.from {
		spec.Env = append(spec.Env, "CLAUDE_PLUGIN_ROOT="+p.copy.to)
	}
	if slices.Contains(p.access.Write, scopeSkill) {
		spec.Write, p.copy.stamps = append(spec.Write, p.copy.to), map[string]stamp{}
		eachFile(p.copy.to, func(file, _ string, info fs.FileInfo) { p.copy.stamps[file] = stampOf(info) })
	} else {
		spec.Read = append(spec.Read, p.copy.to)
	}

	// Scripts also reach their siblings by the installed path, as in ~/.claude/skills/lint/helper.sh.
	spec.Aliases = map[string]string{p.copy.from: p.copy.to}
	for _, path := range slices.Sorted(slices.Values(slices.Concat(p.readable, p.writable))) {
		p.linkInHome(path, path)
	}
	p.linkInHome(p.copy.from, p.copy.to)
	return nil
}

// linkInHome lets a script find, under its private HOME, a path of the real one that it was given.
func (p *Prepared) linkInHome(path, target string) {
	home := p.script.Place.Home
	if !workdir.Within(filepath.Dir(path), home) {
		return
	}
	// Below an earlier link there is nothing to add, and making a folder would change the real one.
	if link := p.scratch(sandbox.ScratchHome) + strings.TrimPrefix(path, home); workdir.Real(link) == link && os.MkdirAll(filepath.Dir(link), 0o700) == nil {
		_ = os.Symlink(target, link) // Windows may refuse, and most scripts do without
	}
}
