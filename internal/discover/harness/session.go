package harness

import (
	"slices"
	"strings"
	"sync"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// Session is what is known of a harness that is running or about to. It serves one decision, as it remembers the project's folders.
type Session struct {
	Launch Launch
	// Environ holds the variables with which the harness started, which a project's settings cannot change.
	// Where they are not known, the harness is taken to use its usual folders too.
	Environ []string

	listings sync.Map
}

// In adds the roots that only a session reveals: those from its command line, and those that a variable hides from this process.
// Nothing says which of them wins, so each is judged beside any other copy. session may be nil.
func (m *Machine) In(session *Session) *Machine {
	if m.session = session; session == nil || m.only.roots == nil || m.only.Python {
		return m
	}
	known := len(m.Roots)
	for _, where := range m.places()[1:] {
		own := m.Place
		m.Place = where
		m.only.roots(&rootList{Machine: m, harness: m.only})
		m.Place = own
	}
	if m.only.added != nil {
		m.only.added(&rootList{Machine: m, harness: m.only}, session.Launch)
	}
	for _, root := range m.Roots[known:] {
		root.rank = onDemand
	}
	return m
}

// places lists this process's view and, if that puts the harness's folders elsewhere, the harness's own.
func (m *Machine) places() []workdir.Place {
	if m.session != nil {
		other := m.Under(m.session.Environ)
		if other.Home != m.Home || slices.ContainsFunc(append([]location{m.only.home}, m.only.userSettings...), func(l location) bool { return l.at(other) != l.at(m.Place) }) {
			return []workdir.Place{m.Place, other}
		}
	}
	return []workdir.Place{m.Place}
}

func (m *Machine) launch() Launch {
	if m.session == nil {
		return Launch{}
	}
	return m.session.Launch
}

// list gives the names in a folder that a search for roots needs. A session reads each folder once.
func (s *Session) list(folder string) ([]safefs.Entry, error) {
	if s == nil {
		return safefs.List(folder, maxNamesPerFolder)
	}
	if known, ok := s.listings.Load(folder); ok {
		return known.([]safefs.Entry), nil
	}
	names, err := safefs.List(folder, maxNamesPerFolder)
	if err == nil {
		names = slices.Clone(slices.DeleteFunc(names, func(name safefs.Entry) bool { return !name.Type.IsDir() && !strings.HasPrefix(name.Name, ".") }))
		s.listings.Store(folder, names)
	}
	return names, err
}
