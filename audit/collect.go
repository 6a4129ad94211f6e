package audit

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/lock"
)

// A collector gathers one kind of fact about one skill.
type collector interface {
	// see gets each file once, with the bytes that were hashed. They are valid only during the call.
	see(file lock.File, content []byte)
	// finish fills in the facts. The listing, the digest and the manifest are there already.
	finish(skill *facts.Skill, listing *lock.Listing)
}

// A source starts a collector for each skill of one pass. It holds what those share, and is called concurrently.
type source func(skill *facts.Skill, found *harness.Skill) collector

// A preparer makes a source for one pass. An error ends the pass, so it is for faults of the options, never of a skill.
type preparer func(*Options, *harness.Machine) (source, error)

// collect reads the skills that find returns, and those that they hide or are hidden by.
func (a *Auditor) collect(ctx context.Context, find func(*harness.Machine) ([]*harness.Skill, error)) ([]*facts.Skill, error) {
	machine, err := a.machine()
	if err != nil {
		return nil, err
	}
	found, err := find(machine)
	if err != nil {
		return nil, err
	}
	starts := []source{manifests(machine)}
	for _, prepare := range []preparer{prepareObserved, prepareSignatures} {
		start, err := prepare(&a.options, machine)
		if err != nil {
			return nil, err
		}
		starts = append(starts, start)
	}
	origins := a.origins(machine)
	defer origins.Close()
	starts = append(starts, records(&a.options, machine, origins))

	toRead, documents := withRivals(found)
	var done atomic.Int64
	err = parallel.ForEachErr(len(toRead), func(i int) error {
		read(machine, documents[toRead[i]], toRead[i], starts)
		if a.options.Progress != nil {
			a.options.Progress(int(done.Add(1)), len(toRead))
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	skills := make([]*facts.Skill, len(found))
	for i, skill := range found {
		skills[i] = documents[skill]
		skills[i].Shadowing.Shadows = differing(skills[i], skill.Hides, documents)
		skills[i].Shadowing.ShadowedBy = differing(skills[i], skill.HiddenBy, documents)
		skills[i].Shadowing.Duplicates = differing(skills[i], skill.Duplicates, documents)
	}
	slices.SortStableFunc(skills, func(a, b *facts.Skill) int { return strings.Compare(a.ID, b.ID) })
	return skills, nil
}

func withRivals(found []*harness.Skill) ([]*harness.Skill, map[*harness.Skill]*facts.Skill) {
	var all []*harness.Skill
	documents := map[*harness.Skill]*facts.Skill{}
	add := func(skill *harness.Skill) {
		if documents[skill] == nil {
			all, documents[skill] = append(all, skill), &facts.Skill{}
		}
	}
	for _, skill := range found {
		add(skill)
		for _, rival := range slices.Concat(skill.Hides, skill.HiddenBy, skill.Duplicates) {
			add(rival.Skill)
		}
	}
	return all, documents
}

func read(machine *harness.Machine, skill *facts.Skill, found *harness.Skill, starts []source) {
	*skill = facts.Skill{
		Schema: facts.Schema, ID: found.ID, Aliases: found.Aliases, Path: found.Path, Harnesses: found.Harnesses,
		Tier: found.Tier, Root: found.Root, Origin: facts.NoOrigin(), Problems: found.Problems, Digest: new(lock.Listing).Digest(),
	}
	if p := found.Plugin; p != nil {
		skill.Plugin = facts.Plugin{ID: p.ID, Name: p.Name, Version: p.Version, Path: p.Path, Enabled: p.Enabled}
	}
	defer jsonutil.Fill(skill)
	defer redactSecrets(skill)
	if skill.Unsearched() {
		skill.Kind, skill.ContentDigest = "instructions", skill.Digest
		return
	}
	defer func() {
		// Parsers meet hostile input, and one skill must not end the audit of the others.
		if failure := recover(); failure != nil {
			skill.Problems = append(skill.Problems, facts.Problem{Code: "internal", Message: fmt.Sprintf("could not be analysed: %v", failure)})
		}
	}()
	collectors := make([]collector, len(starts))
	for i, start := range starts {
		collectors[i] = start(skill, found)
	}
	listing := lock.ReadWithin(found.Path, func() lock.Reach { return reach(machine, found) }, func(file lock.File, content []byte) {
		for _, c := range collectors {
			c.see(file, content)
		}
	})
	skill.Files, skill.Symlinks, skill.Unpinned = listing.Files, listing.Links, listing.Unpinned
	skill.Digest = listing.Digest()
	if name := filepath.Base(found.Path); !utf8.ValidString(name) || strings.Contains(name, "\n") {
		listing.Gaps = append(listing.Gaps, lock.Gap{Code: "bad_name", Message: fmt.Sprintf("has a newline or invalid UTF-8 in its own name (%+q)", name)})
	}
	for _, gap := range listing.Gaps[:min(len(listing.Gaps), maxGaps)] {
		skill.Problems = append(skill.Problems, facts.Problem{Code: gap.Code, File: gap.Path, Message: gap.Message})
	}
	for _, c := range collectors {
		c.finish(skill, listing)
	}
}

// maxGaps keeps a document small. One gap is enough to deny.
const maxGaps = 20

// differing leaves out identical copies. Nothing is known to be identical to a skill that was not read whole.
func differing(skill *facts.Skill, rivals []harness.Rival, documents map[*harness.Skill]*facts.Skill) []facts.Copy {
	copies := []facts.Copy{}
	for _, rival := range rivals {
		other := documents[rival.Skill]
		if other.Digest != skill.Digest || slices.ContainsFunc(other.Problems, func(p facts.Problem) bool { return !p.InManifest() }) {
			copies = append(copies, facts.Copy{Harness: rival.Harness, ID: rival.ID, Path: other.Path, Tier: other.Tier, Digest: other.Digest})
		}
	}
	slices.SortFunc(copies, func(a, b facts.Copy) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Harness, b.Harness))
	})
	return copies
}
