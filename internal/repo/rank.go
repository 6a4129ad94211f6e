package repo

import (
	"slices"

	"github.com/skillvisa/skillvisa/internal/repo/discover"
)

// why says what speaks for a command.
func (e *Entry) why() string {
	switch {
	case e.Source == discover.SourceOverride && e.Reason != "":
		return "the lock overrides it: " + e.Reason
	case e.Source == discover.SourceOverride:
		return "the lock overrides it"
	case e.undefined:
		return "only the lock names it"
	}
	return e.Origin.Why
}

// rank narrows the commands of one slot to the best. The reason holds only if one is left.
func (r *Repository) rank(entries []*Entry) (best []*Entry, reason string) {
	for _, step := range []struct {
		keep   func(entry *Entry, rivals []*Entry) bool
		reason string
	}{
		{func(entry *Entry, _ []*Entry) bool { return entry.Source == discover.SourceOverride }, ""},
		// A locked command that the files no longer define still wins, so that its loss shows as drift and not as a quiet change of command.
		{func(entry *Entry, _ []*Entry) bool { return entry.undefined }, ""},
		{func(entry *Entry, rivals []*Entry) bool { return !slices.ContainsFunc(rivals, entry.outrankedBy) }, ", which outranks the other commands"},
		{func(entry *Entry, rivals []*Entry) bool { return !slices.ContainsFunc(rivals, entry.runBy) }, ", and it runs the other command"},
		{r.preferredByCI, ", and it is the one that CI runs"},
	} {
		kept := slices.DeleteFunc(slices.Clone(entries), func(entry *Entry) bool { return !step.keep(entry, entries) })
		if len(kept) > 0 && len(kept) < len(entries) {
			entries, reason = kept, step.reason
		}
	}
	return entries, entries[0].why() + reason
}

// outrankedBy compares commands of one toolchain. A wrapper can drive any toolchain, so it is also compared with their defaults and guesses.
func (e *Entry) outrankedBy(rival *Entry) bool {
	if rival.Origin.Rank >= e.Origin.Rank {
		return false
	}
	return e.Origin.Family == rival.Origin.Family || (e.wraps() || rival.wraps()) && e.Origin.Rank >= discover.RankConvention
}

// wraps reports whether the command comes from a Makefile, a Taskfile or a justfile.
func (e *Entry) wraps() bool {
	return e.Source == discover.SourceMake || e.Origin.Family == "task" || e.Origin.Family == "just"
}

func (e *Entry) runBy(rival *Entry) bool {
	return rival != e && slices.Contains(rival.Reaches, e.Identity)
}

// preferredByCI settles a tie between ways to do the same work. Two toolchains' commands stay tied.
func (r *Repository) preferredByCI(entry *Entry, rivals []*Entry) bool {
	toolchains := map[string]bool{}
	for _, rival := range rivals {
		if !rival.wraps() {
			toolchains[rival.Origin.Family] = true
		}
	}
	return len(toolchains) < 2 && slices.ContainsFunc(r.Survey.Commands, func(step *discover.Command) bool {
		return step.Environment == discover.CI && step.Identity == entry.Identity
	})
}
