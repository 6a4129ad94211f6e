package audit

import (
	"context"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
)

// ResolveInRoots is Resolve for a caller who may not have just any folder read: a skill outside the
// roots is ErrNotFound. A harnessName that is not empty takes the place of Options.Harness.
func (a *Auditor) ResolveInRoots(ctx context.Context, skill, harnessName string) ([]*facts.Skill, error) {
	return a.collect(ctx, func(m *harness.Machine) ([]*harness.Skill, error) { return m.ResolveInRoots(skill, harnessName) })
}
