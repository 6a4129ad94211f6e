package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
)

func (r *Repository) compareWithLock() {
	r.Entries = nil
	seen := map[*discover.Command]bool{}
	for _, pinned := range r.lock {
		at, defined := slices.BinarySearchFunc(r.Survey.Commands, pinned, discover.Compare)
		// Commands that differ only in a secret look the same.
		for defined && seen[r.Survey.Commands[at]] && at+1 < len(r.Survey.Commands) && discover.Compare(r.Survey.Commands[at+1], pinned) == 0 {
			at++
		}
		switch {
		case pinned.Source == discover.SourceOverride:
			current := r.retrace(pinned)
			r.Entries = append(r.Entries, &Entry{Command: current, Changes: append(changes(pinned, current), r.lostFolder(pinned)...)})
		case defined && !seen[r.Survey.Commands[at]]:
			current := r.Survey.Commands[at]
			seen[current] = true
			r.Entries = append(r.Entries, &Entry{Command: current, Changes: changes(pinned, current)})
		default:
			r.Entries = append(r.Entries, &Entry{r.retrace(pinned), []string{"the lock has it, but the repository's files do not define it"}, true})
		}
	}
	for _, current := range r.Survey.Commands {
		switch {
		case !r.Locked():
			r.Entries = append(r.Entries, &Entry{Command: current})
		case !seen[current]:
			r.Entries = append(r.Entries, &Entry{Command: current, Changes: []string{"it is not in the lock"}})
		}
	}
	slices.SortStableFunc(r.Entries, func(a, b *Entry) int { return discover.Compare(a.Command, b.Command) })
}

// lostFolder says so if an override's working folder is gone, which no refresh can mend.
func (r *Repository) lostFolder(override *discover.Command) []string {
	if _, err := os.Lstat(filepath.Join(r.Root, filepath.FromSlash(override.WorkingDirectory))); safefs.IsAbsent(err) {
		return []string{"its folder " + override.WorkingDirectory + " is gone; drop it with skillvisa repo override --remove"}
	}
	return nil
}

// retrace copies a command of the lock, with the evidence that stands behind it now.
func (r *Repository) retrace(pinned *discover.Command) *discover.Command {
	current := *pinned
	current.Evidence = nil
	r.Survey.Trace(&current)
	current.Effects = pinned.Effects
	return &current
}

// changes says how a command differs from its pin. Evidence that has only moved to another line has not changed.
func changes(pinned, current *discover.Command) []string {
	var found []string
	say := func(evidence facts.CommandEvidence, what string) {
		message := fmt.Sprintf("%s:%d: %s %s", evidence.File, evidence.Line, evidence.Name, what)
		if evidence.Digest != "" || evidence.Name == discover.Presence {
			message = evidence.File + " " + what
		}
		if !slices.Contains(found, message) {
			found = append(found, message)
		}
	}
	for _, now := range current.Evidence {
		switch named, same := find(pinned.Evidence, now); {
		case !named:
			say(now, "is new")
		case !same:
			say(now, "changed")
		}
	}
	for _, then := range pinned.Evidence {
		switch named, same := find(current.Evidence, then); {
		case !named:
			say(then, "is gone, or no longer reached")
		case !same && len(found) == 0:
			say(then, "changed")
		}
	}
	if !reflect.DeepEqual(pinned.Effects, current.Effects) {
		found = append(found, "its effects differ from those in the lock")
	}
	return found
}

// find reports whether list has evidence of the same name, and whether it has the same content too.
func find(list []facts.CommandEvidence, wanted facts.CommandEvidence) (named, same bool) {
	for _, evidence := range list {
		if evidence.File == wanted.File && evidence.Name == wanted.Name {
			named = true
			same = same || evidence.Text == wanted.Text && evidence.Digest == wanted.Digest
		}
	}
	return named, same
}
