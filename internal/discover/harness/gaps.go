package harness

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
)

// codeUnsearched marks the stand-in for a gap. The router in policies knows it too.
const codeUnsearched = "unsearched"

// gap is a folder or a settings file that may hide roots.
type gap struct {
	path string
	// why continues a sentence that starts with the path.
	why string
}

func (g gap) Error() string { return g.path + " " + g.why }

// standIns returns a Skill for each gap, so that policy judges what could not be searched.
func (m *Machine) standIns(gaps []gap) (skills []*Skill) {
	for _, g := range gaps {
		skills = append(skills, &Skill{
			Path: g.path, ID: filepath.Base(g.path), Tier: facts.TierExternal,
			Root:     facts.Root{Layout: "path", InProject: m.InProject(g.path)},
			Problems: []facts.Problem{{Code: codeUnsearched, Message: g.why}},
		})
	}
	return skills
}

// IsStandIn reports whether the facts are those of a place that could not be searched, and of no skill.
func IsStandIn(skill *facts.Skill) bool {
	return len(skill.Problems) > 0 && skill.Problems[0].Code == codeUnsearched
}

// unsearched lists all that may hide roots from a survey.
func (m *Machine) unsearched() []gap { return append(m.faultsInScope(), m.gaps...) }

// faultsInScope lists the broken settings files of the harnesses that were asked about.
func (m *Machine) faultsInScope() (faults []gap) {
	for _, name := range slices.Sorted(maps.Keys(m.faults)) {
		if cmp.Or(m.only, name) == name {
			faults = append(faults, m.faults[name]...)
		}
	}
	return faults
}
