package harness

import (
	"slices"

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

// switchedOff reports whether it was enforce, and not the user, that turned a plugin off here.
// Such a plugin still counts as enabled, or its denial would drop out of every audit.
func (h *Harness) switchedOff(where workdir.Place, id string) bool {
	type file struct {
		Project string
		Edits   []struct{ Subject switchspec.Subject }
	}
	for _, managed := range []bool{false, true} {
		var record struct{ Files, Pending []file }
		readQuietly(h.SwitchRecord(where, managed), &record)
		for _, file := range slices.Concat(record.Files, record.Pending) {
			for _, edit := range file.Edits {
				if edit.Subject.Kind == switchspec.Plugin && edit.Subject.ID == id && (file.Project == "" || file.Project == where.Project) {
					return true
				}
			}
		}
	}
	return false
}

// inProject lists a project's settings file, in the working folder and at the project's top.
func inProject(where workdir.Place, name string, scope switchspec.Scope) []switchspec.File {
	top := switchspec.File{Path: join(where.Project, name), Scope: scope}
	if where.Project == "" || where.Dir == where.Project {
		return []switchspec.File{top}
	}
	return []switchspec.File{{Path: join(where.Dir, name), Scope: scope}, top}
}
