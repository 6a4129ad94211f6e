package audit

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
)

// Found is what is known of a skill before it is read.
type Found struct {
	Path, Tier string
	// InEnabledPlugin is true for a plugin that is switched on here, and for its skills.
	InEnabledPlugin bool
}

// AuditSelected is Audit of every root, but reads only the skills that wanted accepts.
func (a *Auditor) AuditSelected(ctx context.Context, wanted func(Found) bool) (skills []*facts.Skill, notices []string, err error) {
	skills, err = a.collect(ctx, func(m *harness.Machine) (found []*harness.Skill, err error) {
		found, notices, err = a.find(m, nil)
		return slices.DeleteFunc(found, func(s *harness.Skill) bool {
			return !wanted(Found{s.Path, s.Tier, s.Plugin != nil && s.Plugin.Enabled})
		}), err
	})
	return skills, notices, err
}

// Unsearched is the fact document of a folder that may hide skills. why continues a sentence that starts with the path.
func Unsearched(path, why string) *facts.Skill {
	r := reading{skill: new(facts.Skill), found: &harness.Skill{
		Path: path, ID: filepath.Base(path), Tier: facts.TierExternal, Root: facts.Root{Layout: "path"},
		Problems: []facts.Problem{{Code: "unsearched", Message: why}},
	}}
	r.alone(sources{})
	return r.skill
}
