package harness

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
)

// unsearchedPlace is a folder or a settings file that may hide roots.
type unsearchedPlace struct {
	path string
	// why continues a sentence that starts with the path.
	why string
}

func (g unsearchedPlace) Error() string { return g.path + " " + g.why }

// placeholders returns a Skill for each place, so that policy judges what could not be searched.
func (m *Machine) placeholders(missed []unsearchedPlace) (skills []*Skill) {
	for _, g := range missed {
		skills = append(skills, &Skill{
			Path: g.path, ID: filepath.Base(g.path), Tier: facts.TierExternal,
			Root:     facts.Root{Layout: "path", InProject: m.InProject(g.path)},
			Problems: []facts.Problem{{Code: "unsearched", Message: g.why}},
		})
	}
	return skills
}

// unsearched lists all that may hide roots from a survey.
func (m *Machine) unsearched() []unsearchedPlace { return append(m.faultsInScope(), m.missed...) }

// faultsInScope lists the broken settings files of the harnesses that were asked about.
func (m *Machine) faultsInScope() (faults []unsearchedPlace) {
	for _, name := range slices.Sorted(maps.Keys(m.faults)) {
		if cmp.Or(m.only.Name, name) == name {
			faults = append(faults, m.faults[name]...)
		}
	}
	return faults
}
