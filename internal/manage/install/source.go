// Package install takes skills from a folder or a git repository, through the gate, into harnesses' roots.
package install

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/internal/manage/install/gitsource"
	"github.com/skillvisa/skillvisa/lock"
)

// idsShown bounds the list of a pack's skills in an error.
const idsShown = 30

// Source is a skill or a pack, on this machine.
type Source struct {
	dir string
	// git and tree are nil for a plain folder.
	git  *gitsource.Source
	tree *gitsource.Tree
}

// Open finds the folder that text names, or fetches the repository. The caller closes the Source.
func Open(ctx context.Context, where workdir.Place, text, ref string) (*Source, error) {
	git, err := gitsource.Parse(text, ref)
	if err != nil {
		return nil, err
	}
	if git == nil {
		if info, err := os.Stat(where.Abs(text)); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%s is neither a folder nor a git URL; name a skill's folder, a pack, or a URL such as https://HOST/OWNER/REPO#REF", text)
		}
		return &Source{dir: where.Abs(text)}, nil
	}
	tree, err := gitsource.Fetch(ctx, git)
	if err != nil {
		return nil, err
	}
	return &Source{dir: tree.Dir, git: git, tree: tree}, nil
}

// Close deletes what was fetched.
func (s *Source) Close() error {
	if s.tree == nil {
		return nil
	}
	return s.tree.Close()
}

// Skills picks the skills with the ids, or all if there are none.
func (s *Source) Skills(ctx context.Context, auditor *audit.Auditor, ids []string) ([]pack.Skill, error) {
	all, err := s.all(ctx, auditor, len(ids) > 0)
	if err != nil {
		return nil, err
	}
	chosen := all
	if len(ids) > 0 {
		chosen = nil
	}
	for _, id := range ids {
		named := withID(all, strings.Trim(filepath.ToSlash(id), "/"))
		if len(named) == 0 {
			return nil, fmt.Errorf("the source has no skill %q; it has %s", id, listIDs(all))
		}
		chosen = append(chosen, named...)
	}
	slices.SortFunc(chosen, func(a, b pack.Skill) int { return strings.Compare(a.ID, b.ID) })
	chosen = slices.Compact(chosen)

	taken := map[string]string{}
	for _, skill := range chosen {
		if skill.Link {
			return nil, pack.LinkError(skill.Path)
		}
		folder := strings.ToLower(skill.InstallID())
		if other, clash := taken[folder]; clash {
			return nil, fmt.Errorf("%s and %s would both be installed as %s; name the one that you want", other, skill.ID, skill.InstallID())
		}
		taken[folder] = skill.ID
	}
	return chosen, nil
}

func (s *Source) all(ctx context.Context, auditor *audit.Auditor, choosing bool) ([]pack.Skill, error) {
	_, err := os.Lstat(filepath.Join(s.dir, lock.LockFile))
	if alsoPack := pack.Base(s.dir) != s.dir && (choosing || err == nil); alsoPack || !pack.IsSkill(s.dir) {
		return pack.Skills(s.dir)
	}
	found, err := auditor.Resolve(ctx, s.dir)
	if err != nil {
		return nil, err
	}
	id := filepath.Base(s.dir)
	switch name := found[0].Manifest.Name; {
	case s.git != nil && lock.CheckID(name) == nil && !strings.HasPrefix(path.Base(name), "."):
		id = name
	case pack.IsSkillware(s.dir):
		id = found[0].ID
	}
	return []pack.Skill{{ID: id, Path: s.dir}}, nil
}

// withID prefers a whole id to the last part of one.
func withID(all []pack.Skill, id string) []pack.Skill {
	if i := slices.IndexFunc(all, func(skill pack.Skill) bool { return skill.ID == id }); i >= 0 {
		return all[i : i+1]
	}
	return slices.DeleteFunc(slices.Clone(all), func(skill pack.Skill) bool { return skill.InstallID() != id })
}

func listIDs(all []pack.Skill) string {
	var ids []string
	for _, skill := range all[:min(len(all), idsShown)] {
		ids = append(ids, skill.ID)
	}
	if len(all) > idsShown {
		ids = append(ids, fmt.Sprintf("and %d more", len(all)-idsShown))
	}
	return strings.Join(ids, ", ")
}

// origin says where a skill came from, in a receipt that will lie in root.
func (s *Source) origin(where workdir.Place, skill pack.Skill, root string) lock.Receipt {
	if s.git != nil {
		return lock.Receipt{Source: s.git.Public(), Ref: s.git.Ref, Commit: s.tree.Commit, PublishedOn: s.tree.PublishedOn, Path: s.inRepository(skill)}
	}
	source, root := workdir.Real(skill.Path), workdir.Real(root)
	// A project's receipt is committed, and must hold in every clone.
	if relative, err := filepath.Rel(root, source); err == nil && where.InProject(source) && where.InProject(root) {
		source = relative
	}
	return lock.Receipt{Source: filepath.ToSlash(source)}
}

func (s *Source) inRepository(skill pack.Skill) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(skill.Path, s.dir)), "/")
}

// submodulesIn lists what git would have put inside a skill, and was left out.
func (s *Source) submodulesIn(skill pack.Skill) []string {
	if s.tree == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.tree.Submodules), func(submodule string) bool {
		return !workdir.Within(filepath.Join(s.dir, submodule), skill.Path)
	})
}
