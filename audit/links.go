package audit

import (
	"context"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// reach says where a skill's links are followed to.
func reach(machine *harness.Machine, found *harness.Skill) lock.Reach {
	only := func(folder string) lock.Reach { return lock.Reach{Folders: []string{folder}} }
	switch {
	case found.Pack != "":
		return only(found.Pack)
	case found.Plugin != nil && !found.Plugin.AmongSkills && workdir.Within(found.Path, found.Plugin.Path):
		return only(found.Plugin.Path)
	case found.Tier == facts.TierBundled || found.Tier == facts.TierManaged:
		// The tier counts as a review, and vouches for nothing outside its root.
		return only(found.Root.Path)
	case found.Tier == facts.TierUser && !machine.ProjectControls(found.Path):
		return pack.Reach(machine.Place, found.Path, found.Root.Path)
	}
	return pack.Reach(machine.Place, found.Path, "")
}

// AsInstalledFrom is AsInstalled for a skill of the pack in a folder, where its links may lead.
func (a *Auditor) AsInstalledFrom(ctx context.Context, folder, source, destination string) (*facts.Skill, error) {
	skills, err := a.collect(ctx, func(m *harness.Machine) ([]*harness.Skill, error) {
		skill, err := m.AsInstalled(source, destination)
		if err == nil {
			skill.Pack = workdir.Real(m.Abs(folder))
		}
		return []*harness.Skill{skill}, err
	})
	if err != nil {
		return nil, err
	}
	return skills[0], nil
}
