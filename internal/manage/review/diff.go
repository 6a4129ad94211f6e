package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// DiffSchema names this version of the JSON form of a Diff.
const DiffSchema = "skillvisa.diff/v1"

// Diff is what has changed in a skill since it was approved, or failing that, pinned.
type Diff struct {
	Schema string `json:"schema"`
	ID     string `json:"id"`
	Path   string `json:"path"`
	Digest string `json:"digest"`
	// Since is the record that the skill is compared with. It names the changed files.
	Since  facts.Pin `json:"since"`
	Gained []Access  `json:"gained"`
	Lost   []Access  `json:"lost"`
	// Kept is true if the approved text is on this machine. Without it there are no Patches.
	Kept    bool    `json:"kept"`
	Patches []Patch `json:"patches"`
}

// Patch is one file's unified diff, or a note that says why there is none.
type Patch struct {
	Path    string `json:"path"`
	Unified string `json:"unified"`
	Note    string `json:"note"`
}

// NewDiff compares a skill with the record that its pins name. approvals are those that the pins were made from.
func NewDiff(skill *facts.Skill, approvals []lock.Approval, store Store) (*Diff, error) {
	since, ok := baseline(skill.Pins)
	if !ok {
		return nil, fmt.Errorf("%s has no approval, receipt or lock to compare it with; once you have reviewed it, run skillvisa approve %s --reason TEXT",
			skill.ID, escape.ShellWord(skill.Path))
	}
	if since.Status == pins.Unverifiable {
		return nil, fmt.Errorf("cannot compare %s: %s", skill.ID, since.Detail)
	}
	diff := &Diff{
		Schema: DiffSchema, ID: skill.ID, Path: skill.Path, Digest: skill.Digest, Since: since,
		Gained: []Access{}, Lost: []Access{}, Patches: []Patch{},
	}
	index := slices.IndexFunc(approvals, func(approval lock.Approval) bool {
		return since.Source == pins.SourceApproval && approval.ID == since.ID && approval.Digest == since.Digest
	})
	if index < 0 {
		return diff, nil
	}
	approval := &approvals[index]
	if diff.Kept = store.has(approval.Digest); since.Status == pins.Match {
		return diff, nil
	}
	diff.Gained, diff.Lost = compareAccess(approval, skill)
	if !diff.Kept {
		return diff, nil
	}
	return diff, diff.patch(approval, store, skill)
}

// Changed narrows the skills that one id stands for to those that are not as recorded, if there are any.
func Changed(skills []*facts.Skill) []*facts.Skill {
	changed := slices.DeleteFunc(slices.Clone(skills), func(skill *facts.Skill) bool {
		since, _ := baseline(skill.Pins)
		return since.Status == pins.Match
	})
	if len(changed) == 0 {
		return skills[:1]
	}
	return changed
}

// baseline is the record to compare with: an approval, else a receipt, a lock, or another tool's record.
func baseline(all []facts.Pin) (facts.Pin, bool) {
	for _, source := range []string{pins.SourceApproval, pins.SourceReceipt, pins.SourceLock, ""} {
		for _, pin := range all {
			if (pin.Source == source || source == "") && (pin.Status != pins.Unverifiable || pin.Corrupt || pin.Source == pins.SourceApproval) {
				return pin, true
			}
		}
	}
	return facts.Pin{}, false
}

func (d *Diff) patch(approval *lock.Approval, store Store, skill *facts.Skill) error {
	changes := d.Since.Changes
	paths := slices.Sorted(slices.Values(slices.Concat(changes.Added, changes.Changed, changes.Removed)))
	texts := map[string]string{}
	read := lock.ReadWithin
	if skill.Plugin.Path == skill.Path {
		read = pack.ReadPluginWithin
	}
	listing := read(d.Path, func() lock.Reach { return lock.ReachOf(skill.Symlinks) }, func(file lock.File, content []byte) {
		if _, wanted := slices.BinarySearch(paths, file.Path); !wanted {
			return
		}
		if text, ok := asText(content); ok {
			texts[file.Path] = text
		}
	})
	if err := pack.Incomplete(d.Path, listing); err != nil {
		return err
	}
	if listing.Digest() != d.Digest {
		return fmt.Errorf("%s changed while it was being compared; try again", d.Path)
	}
	present := listing.Hashes()
	for _, path := range paths {
		before, after := side{label: "/dev/null", known: true}, side{label: "/dev/null", known: true}
		if hash, ok := approval.Files[path]; ok {
			before.label = "a/" + path
			before.text, before.known = store.text(approval.Digest, hash)
		}
		if _, ok := present[path]; ok {
			after.label = "b/" + path
			after.text, after.known = texts[path]
		}
		d.Patches = append(d.Patches, newPatch(path, before, after))
	}
	return nil
}

type side struct {
	label, text string
	known       bool
}

func newPatch(path string, before, after side) Patch {
	patch := Patch{Path: path}
	// A lone carriage return ends no line for a shell, so it can turn the next one into a comment.
	lines := func(s side) string { return strings.ReplaceAll(s.text, "\r\n", "\n") }
	switch {
	case !after.known:
		patch.Note = "is binary, a link or over 8 MiB; review it by other means"
	case !before.known:
		patch.Note = "has no approved text on this machine; review it whole"
	case before.text == "" && after.text == "":
		patch.Note = "is empty"
	case before.text == after.text:
		patch.Note = "differs only in its encoding"
	case lines(before) == lines(after):
		patch.Note = "differs only in line ends"
	default:
		patch.Unified = udiff.Unified(before.label, after.label, before.text, after.text)
	}
	return patch
}
