package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/manage/install/swap"
)

// Removal is what one remove command deletes.
type Removal struct {
	Copies []Copy
	// folders are the real folders of the copies, and ids the names that are to be gone everywhere.
	folders, ids []string
}

// NewRemoval finds the copies that the names lead to, and fails unless all of them can go.
func NewRemoval(ctx context.Context, targets Targets, names []string, force bool) (*Removal, error) {
	r := &Removal{}
	for _, name := range names {
		found, err := targets.Installed(name)
		if err != nil {
			return nil, err
		}
		if !harness.IsPath(name) && targets.To == "" {
			if !targets.Project {
				r.ids = append(r.ids, found[0].ID)
			}
			if targets.Harness == "" {
				found = targets.withLinked(found)
			}
		}
		for _, c := range found {
			c.Root = workdir.Real(c.Root)
			if err := targets.checkReceipt(c.Root); err != nil {
				return nil, err
			}
			if err := swap.CheckRemove(ctx, c.Root, c.ID, force); err != nil {
				return nil, err
			}
			if !slices.Contains(r.Copies, c) {
				r.Copies, r.folders = append(r.Copies, c), append(r.folders, workdir.Real(c.Path()))
			}
		}
	}
	return r, nil
}

// withLinked adds the other ways to the same folders: the skills CLI keeps a skill in one root, and links it into the rest.
// A project's link never reaches the user's roots, nor the reverse.
func (t Targets) withLinked(found []Copy) []Copy {
	all := slices.Clone(found)
	for _, c := range found {
		for _, root := range t.Machine.Roots {
			other := Copy{root.Real, c.ID}
			sameSide := t.Machine.InProject(root.Real) == t.Machine.InProject(workdir.Real(c.Root))
			if root.Harness != "" && isOwn(root.Tier) && sameSide && workdir.Same(other.Path(), c.Path()) {
				all = append(all, other)
			}
		}
	}
	return all
}

func isOwn(tier string) bool { return tier == facts.TierUser || tier == facts.TierProject }

// Rest describes what a harness still loads of the removed skills, on a machine that was read after the removal.
func (r *Removal) Rest(machine *harness.Machine) (rest []string) {
	for _, skill := range machine.Survey().Skills() {
		var loaders []string
		for _, h := range skill.Harnesses {
			if h.Active && (slices.Contains(r.folders, skill.Path) || isOwn(skill.Tier) && slices.Contains(r.ids, h.ID)) {
				loaders = append(loaders, h.Name)
			}
		}
		if len(loaders) > 0 {
			rest = append(rest, fmt.Sprintf("%s still loads in %s", skill.Path, strings.Join(slices.Compact(loaders), ", ")))
		}
	}
	return rest
}
