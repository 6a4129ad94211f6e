package harness

import (
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
)

const switchRecord = "skillvisa-switches.json"

// SwitchRecord is the file that says what enforce has changed, or "" if there is no place for it.
// It lies beside the settings, so that it moves with them.
func (h *Harness) SwitchRecord(where workdir.Place, managed bool) string {
	switch {
	case h.Switches == nil, managed && h.Switches.ManagedFolder == nil:
		return ""
	case managed:
		return join(h.Switches.ManagedFolder(), switchRecord)
	}
	// The record names files to write, so one that a project could have planted is not used.
	if file := join(h.home.at(where), switchRecord); file != "" && (!h.isMoved(file, where) || !where.ProjectControls(workdir.Real(file))) {
		return file
	}
	return ""
}

// switchedOff lists the plugins that enforce, and not the user, has turned off here.
// They still count as enabled, or their denials would drop out of every audit.
func (l *rootList) switchedOff() (ids []string) {
	type file struct {
		Project string
		Edits   []struct{ Subject switchspec.Subject }
	}
	for _, managed := range []bool{false, true} {
		var record struct{ Files, Pending []file }
		readQuietly(l.harness.SwitchRecord(l.Place, managed), &record)
		for _, file := range slices.Concat(record.Files, record.Pending) {
			for _, edit := range file.Edits {
				if edit.Subject.Kind == switchspec.Plugin && (file.Project == "" || file.Project == l.Project) {
					ids = append(ids, edit.Subject.ID)
				}
			}
		}
	}
	return ids
}

// withoutSwitches turns on again what enforce has turned off.
func (s *pluginSettings) withoutSwitches(l *rootList) {
	if len(s.EnabledPlugins) == 0 {
		return
	}
	for _, id := range l.switchedOff() {
		s.EnabledPlugins[id] = true
	}
}

// HasPlugins reports whether the harness that was asked about has any, or cannot be known to have none.
func (m *Machine) HasPlugins() bool {
	return len(m.faultsInScope()) > 0 || slices.ContainsFunc(m.allPlugins(), m.covers)
}

// Plugins returns the installed plugins, and every copy of the skills with some ids.
func (m *Machine) Plugins(ids ...string) ([]*Skill, error) {
	if faults := m.faultsInScope(); len(faults) > 0 {
		return nil, faults[0]
	}
	found := m.subjects(m.allPlugins(), func(*Plugin) bool { return true })
	if len(ids) == 0 {
		return found, nil
	}
	for _, skill := range m.survey(false).Skills() {
		if skill.Contents == nil && slices.ContainsFunc(skill.Harnesses, func(h facts.Harness) bool { return slices.Contains(ids, h.ID) }) {
			found = append(found, skill)
		}
	}
	return found, nil
}

// inProject lists a project's settings file, in the working folder and at the project's top.
func inProject(where workdir.Place, name string, scope switchspec.Scope) []switchspec.File {
	top := switchspec.File{Path: join(where.Project, name), Scope: scope}
	if where.Project == "" || where.Dir == where.Project {
		return []switchspec.File{top}
	}
	return []switchspec.File{{Path: join(where.Dir, name), Scope: scope}, top}
}
