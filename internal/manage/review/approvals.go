// Package review records that somebody reviewed a skill, and shows what has changed since.
package review

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/safefs/dirlock"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// Note is who reviewed, when and why.
type Note struct {
	By, Reason string
	At         time.Time
	// Kind is empty for a review; see lock.Approval.
	Kind string
}

func listingOf(skill *facts.Skill) *lock.Listing {
	return &lock.Listing{Files: skill.Files, Links: skill.Symlinks}
}

// newApproval approves the skill's present bytes under id.
func newApproval(skill *facts.Skill, id string, note Note) lock.Approval {
	approval := pins.Describe(skill)
	approval.ID, approval.By, approval.At, approval.Reason, approval.Kind = id, note.By, note.At.UTC().Truncate(time.Second), note.Reason, note.Kind
	return approval.Redacted()
}

// add stores approvals in file. Each replaces an earlier one of the same bytes under the same id,
// and no other: two projects may each have a skill of that name.
func add(ctx context.Context, file string, added []lock.Approval) error {
	return edit(ctx, file, func(approvals []lock.Approval) ([]lock.Approval, error) {
		// What somebody has read stays on record as read.
		added = slices.DeleteFunc(slices.Clone(added), func(a lock.Approval) bool {
			return a.Kind == lock.ApprovalUnseen && slices.ContainsFunc(approvals, func(old lock.Approval) bool {
				return old.ID == a.ID && old.Digest == a.Digest && old.EntryDigest == a.EntryDigest
			})
		})
		return append(without(approvals, added), added...), nil
	})
}

// WholeDigest reads the digest that a reviewer gives. An author can make two versions that share an abbreviation in seconds.
func WholeDigest(text string) (string, error) {
	hash := strings.TrimPrefix(strings.ToLower(text), "sha256:")
	if len(hash) != 64 || strings.Trim(hash, "0123456789abcdef") != "" {
		return "", fmt.Errorf("%q is not a whole digest; give all 64 hex digits, as skillvisa facts and skillvisa diff print them", text)
	}
	return "sha256:" + hash, nil
}

// isDigestOf reports whether text is the digest, or an abbreviation of it no shorter than those that are printed.
func isDigestOf(text, digest string) bool {
	return strings.HasPrefix(digest, "sha256:"+strings.TrimPrefix(text, "sha256:")) && prose.ShortDigest(text) == prose.ShortDigest(digest)
}

// Select gives the approvals that any of the names stands for: an id, a digest, or the path of a skill with the approved bytes.
func Select(approvals []lock.Approval, names []string) []lock.Approval {
	for _, name := range names {
		if pack.IsSkill(name) {
			names = append(slices.Clip(names), pack.Read(name, nil).Digest())
		}
		if pack.IsPlugin(name) {
			names = append(slices.Clip(names), pack.ReadPlugin(name, nil).Digest())
		}
	}
	return slices.DeleteFunc(slices.Clone(approvals), func(approval lock.Approval) bool {
		copied, _ := approval.OfCopy()
		return !slices.ContainsFunc(names, func(name string) bool {
			return name == approval.ID || isDigestOf(name, approval.Digest) || isDigestOf(name, copied.Digest)
		})
	})
}

// Withdraw takes the approvals that the names select out of file, and returns them.
// If a name selects none, nothing is withdrawn.
func Withdraw(ctx context.Context, file string, names []string) (withdrawn []lock.Approval, err error) {
	err = edit(ctx, file, func(approvals []lock.Approval) ([]lock.Approval, error) {
		for _, name := range names {
			if len(Select(approvals, []string{name})) == 0 {
				return nil, fmt.Errorf("%s holds no approval of %s; see skillvisa approve --list", file, name)
			}
		}
		withdrawn = Select(approvals, names)
		return without(approvals, withdrawn), nil
	})
	return withdrawn, err
}

func without(approvals, others []lock.Approval) []lock.Approval {
	dropped := map[[2]string]bool{}
	for _, other := range others {
		dropped[[2]string{other.ID, other.Digest}] = true
	}
	return slices.DeleteFunc(approvals, func(approval lock.Approval) bool { return dropped[[2]string{approval.ID, approval.Digest}] })
}

func edit(ctx context.Context, file string, change func([]lock.Approval) ([]lock.Approval, error)) error {
	target, err := atomicfile.Follow(file)
	if err != nil {
		return err
	}
	return dirlock.With(ctx, filepath.Dir(target), func() error {
		approvals, err := lock.ReadApprovals(file)
		if err != nil {
			return err
		}
		if approvals, err = change(approvals); err != nil {
			return err
		}
		return lock.WriteApprovals(file, approvals)
	})
}
