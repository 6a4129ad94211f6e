package review

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/collect/scan"
	"github.com/skillvisa/skillvisa/lock"
)

// Reviewer records one person's review of some skills.
type Reviewer struct {
	Note
	// File is the approvals.json of a layer.
	File  string
	Store Store
	// Grant makes the access that each skill was seen to use a grant for its bytes.
	Grant bool
	// Log sees each approval before it is stored. An error withholds them all.
	Log func(skill *facts.Skill, reason string) error
	// Warn reports what failed without harm to an approval.
	Warn func(notices ...string)
}

// Subject is a skill with the id that it is approved under.
type Subject struct {
	Skill *facts.Skill
	ID    string
	// Unseen is true if the bytes are not here. Only the digest is then recorded, so no later version is compared with it.
	Unseen bool
}

// Unread is the reason why the skill's digest does not pin it, or nil.
func Unread(skill *facts.Skill) error {
	for _, problem := range skill.Problems {
		if !problem.InManifest() {
			return fmt.Errorf("%s %s", filepath.Join(skill.Path, problem.File), problem.Message)
		}
	}
	return nil
}

// Assume changes the skill's pins to what they will be once it is approved under id.
func (r *Reviewer) Assume(skill *facts.Skill, id string) {
	skill.Pins = slices.DeleteFunc(skill.Pins, func(pin facts.Pin) bool {
		return pin.Source == pins.SourceApproval && (pin.Status != pins.Match || pin.ID == id && pin.File == r.File)
	})
	pin := pins.ApprovalPin(&lock.Approval{Source: r.File, ID: id, Digest: skill.Digest, By: r.By, At: r.At, Reason: r.Reason, Kind: r.Kind})
	pin.Status = pins.Match
	skill.Pins = append(skill.Pins, pin)
}

// Approve stores an approval of each subject, all or none, and keeps their text for later diffs.
func (r *Reviewer) Approve(ctx context.Context, subjects []Subject) ([]lock.Approval, error) {
	var approvals []lock.Approval
	var skills []*facts.Skill
	seen := map[[2]string]bool{}
	for _, subject := range subjects {
		if err := Unread(subject.Skill); err != nil {
			return nil, fmt.Errorf("cannot approve %s, as no digest pins it whole: %w", subject.ID, err)
		}
		if key := [2]string{subject.ID, subject.Skill.Digest}; !seen[key] {
			seen[key] = true
			approval := newApproval(subject.Skill, subject.ID, r.Note)
			if subject.Unseen {
				approval = newApproval(&facts.Skill{Digest: approval.Digest}, subject.ID, r.Note)
				approval.Kind, approval.EntryDigest = lock.ApprovalUnseen, subject.Skill.Plugin.EntryDigest
			}
			approval.Source = r.File
			if r.Grant && !subject.Unseen {
				approval.Granted, _ = scan.SuggestAccess(subject.Skill)
			}
			approvals, skills = append(approvals, approval), append(skills, subject.Skill)
		}
	}
	for i, skill := range skills {
		if err := r.Log(skill, strings.TrimPrefix(approvals[i].Kind+": "+r.Reason, ": ")); err != nil {
			return nil, err
		}
	}
	if err := add(ctx, r.File, approvals); err != nil {
		return nil, err
	}
	for i, skill := range skills {
		if approvals[i].Kind == lock.ApprovalUnseen {
			continue
		}
		if err := r.Store.Keep(skill); err != nil {
			r.Warn(err.Error() + "; diff will name changed files, but not show them")
			break
		}
	}
	return approvals, nil
}

// ShareApprovals carries what Assume added over to the facts that plugins and their skills have of each other.
func ShareApprovals(subjects []Subject) {
	approved := map[string][]facts.Pin{}
	for _, subject := range subjects {
		approved[subject.Skill.Digest] = subject.Skill.Pins
	}
	for _, subject := range subjects {
		plugin := subject.Skill.Plugin
		lists := [][]facts.Credentials{plugin.CoveredBy, plugin.Holds}
		if plugin.Document != nil {
			lists = append(lists, plugin.Document.Plugin.Holds)
		}
		for _, others := range lists {
			for i, other := range others {
				if pins, ok := approved[other.Digest]; ok {
					others[i].Pins = pins
				}
			}
		}
	}
}
