package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/lock"
)

// ErrLink marks the refusal of a link, as against a failure to read.
var ErrLink = errors.New("links and special files cannot be pinned, except a link in a skill to something in the pack")

// Lock is a pack's lock as it should be, beside what its file holds.
type Lock struct {
	Path    string
	Digests map[string]string
	// Stored is nil if there is no file.
	Stored map[string]string
}

// NewLock hashes every skill of the pack in dir. It fails on a corrupt lock, and on a skill that no digest would pin whole.
func NewLock(dir string) (*Lock, error) {
	if Base(dir) == dir && IsSkill(dir) {
		return nil, fmt.Errorf("%s is itself a skill, and a lock inside would change its digest; lock the folder that holds it", dir)
	}
	fresh := &Lock{Path: filepath.Join(dir, lock.LockFile), Digests: map[string]string{}}
	skills, err := Skills(dir)
	if err != nil {
		return nil, err
	}
	if fresh.Stored, err = lock.ReadLock(fresh.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var refusals []error
	for _, skill := range skills {
		digest, err := digestOf(dir, skill)
		refusals = append(refusals, err)
		fresh.Digests[skill.ID] = digest
	}
	return fresh, errors.Join(refusals...)
}

func digestOf(dir string, skill Skill) (string, error) {
	if skill.Link {
		return "", LinkError(skill.Path)
	}
	if err := lock.CheckID(skill.ID); err != nil {
		return "", fmt.Errorf("%s: %w; rename the folder", skill.Path, err)
	}
	listing := lock.ReadWithin(skill.Path, func() lock.Reach {
		top, _ := filepath.Abs(dir) // Without it, nothing is reached.
		return lock.Reach{Folders: []string{workdir.Real(top)}}
	}, nil)
	refusals := []error{Incomplete(skill.Path, listing)}
	for _, link := range listing.Links {
		if !link.Copyable() {
			refusals = append(refusals, LinkError(filepath.Join(skill.Path, link.Path)))
		}
	}
	return listing.Digest(), errors.Join(refusals...)
}

// LinkError refuses the link at path.
func LinkError(path string) error {
	return fmt.Errorf("%s: %w; put a copy in its place", path, ErrLink)
}

// Incomplete describes the first part of the skill in dir that could not be read, or is nil.
func Incomplete(dir string, listing *lock.Listing) error {
	if len(listing.Gaps) == 0 {
		return nil
	}
	gap := listing.Gaps[0]
	return fmt.Errorf("%s %s", filepath.Join(dir, gap.Path), gap.Message)
}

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
