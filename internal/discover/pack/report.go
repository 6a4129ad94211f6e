package pack

import (
	"maps"
	"slices"
)

// LockReport compares a pack's skills with its lock file.
type LockReport struct {
	Schema string `json:"schema"`
	File   string `json:"file"`
	// Stale is true if the file still differs from the skills, and Changed if this run mended that.
	Stale   bool          `json:"stale"`
	Changed bool          `json:"changed"`
	Skills  []LockedSkill `json:"skills"`
}

// LockedSkill is one skill of a LockReport.
type LockedSkill struct {
	ID string `json:"id"`
	// Status is ok, added, changed or removed.
	Status string `json:"status"`
	Digest string `json:"digest"`
}

// Report says how the skills differed from the file. written is true if the file has since been replaced.
func (l *Lock) Report(written bool) *LockReport {
	differs := !maps.Equal(l.Digests, l.Stored)
	report := &LockReport{Schema: "skillvisa.lock/v1", File: l.Path, Stale: differs && !written, Changed: differs && written}
	all := maps.Clone(l.Digests)
	maps.Copy(all, l.Stored)
	for _, id := range slices.Sorted(maps.Keys(all)) {
		skill := LockedSkill{ID: id, Status: "changed", Digest: l.Digests[id]}
		switch stored := l.Stored[id]; {
		case stored == skill.Digest:
			skill.Status = "ok"
		case stored == "":
			skill.Status = "added"
		case skill.Digest == "":
			skill.Status = "removed"
		}
		report.Skills = append(report.Skills, skill)
	}
	return report
}
