package launch

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/lock"
)

// ownPlaces are the real paths that a skill's files lie in: its folder, and what is pinned behind its links.
func ownPlaces(skill *facts.Skill) []string {
	return append([]string{skill.Path}, lock.ReachOf(skill.Symlinks).Folders...)
}

// listedName is the path under which a skill lists the file at an absolute path, or "".
func listedName(skill *facts.Skill, file string) string {
	resolved := workdir.Real(file)
	for _, place := range append([]lock.Link{{Leads: lock.LeadsPinned, Resolved: skill.Path}}, skill.Symlinks...) {
		if place.Leads == lock.LeadsPinned && workdir.Within(resolved, place.Resolved) {
			return path.Join(".", place.Path, filepath.ToSlash(strings.TrimPrefix(resolved, place.Resolved)))
		}
	}
	return ""
}
