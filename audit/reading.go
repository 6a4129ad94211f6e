package audit

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/lock"
)

// maxGaps keeps a document small. One gap is enough to deny.
const maxGaps = 20

// reading fills in one document, from files that it reads itself or that its plugin's folder hands it.
type reading struct {
	found *harness.Skill
	skill *facts.Skill
	// wanted is false for a skill of which only its plugin needs to know. It is not scanned.
	wanted     bool
	collectors []collector
}

// alone reads the subject by itself.
func (r *reading) alone(starts sources) {
	if r.start(starts); r.skill.Unsearched() {
		r.finish(nil)
		return
	}
	r.finish(lock.ReadWithin(r.found.Path, func() lock.Reach { return reach(starts.machine, r.found) }, r.see))
}

func (r *reading) start(starts sources) {
	found := r.found
	*r.skill = facts.Skill{
		Schema: facts.Schema, ID: found.ID, Aliases: found.Aliases, Path: found.Path, Harnesses: found.Harnesses, Settings: found.Settings,
		Tier: found.Tier, Root: found.Root, Origin: facts.NoOrigin(), Problems: found.Problems, Digest: new(lock.Listing).Digest(),
	}
	if p := found.Plugin; p != nil {
		r.skill.Plugin = facts.Plugin{ID: p.ID, Name: p.Name, Version: p.Version, Path: p.Path, Enabled: p.Enabled}
	}
	defer r.survive()
	switch r.collectors = nil; {
	case r.skill.Unsearched():
		return
	case found.Contents != nil:
		r.collectors = []collector{newPluginCollector(found, starts.observed())}
	case found.Settings != nil:
		r.skill.Kind, r.skill.Manifest = "instructions", facts.Manifest{File: filepath.Base(found.Path), Format: facts.FormatSettings}
	case r.wanted:
		r.collectors = []collector{starts.manifest(r.skill, found), starts.observed()}
	default:
		r.collectors = []collector{starts.manifest(r.skill, found)}
	}
	for _, start := range starts.records {
		r.collectors = append(r.collectors, start(r.skill, found))
	}
}

// survive keeps one skill from ending the audit of the others, as parsers meet hostile input.
func (r *reading) survive() {
	if failure := recover(); failure != nil {
		r.collectors = nil
		r.skill.Problems = append(r.skill.Problems, facts.Problem{Code: "internal", Message: fmt.Sprintf("could not be analysed: %v", failure)})
	}
}

func (r *reading) see(file lock.File, content []byte) {
	defer r.survive()
	for _, c := range r.collectors {
		c.see(file, content)
	}
}

func (r *reading) finish(listing *lock.Listing) {
	skill := r.skill
	defer jsonutil.Fill(skill)
	defer redactSecrets(skill)
	if skill.Unsearched() {
		skill.Kind, skill.ContentDigest = "instructions", skill.Digest
		return
	}
	defer r.survive()
	skill.Files, skill.Symlinks, skill.Unpinned = listing.Files, listing.Links, listing.Unpinned
	skill.Digest = listing.Digest()
	if name := filepath.Base(r.found.Path); !utf8.ValidString(name) || strings.Contains(name, "\n") {
		listing.Gaps = append(listing.Gaps, lock.Gap{Code: "bad_name", Message: fmt.Sprintf("has a newline or invalid UTF-8 in its own name (%+q)", name)})
	}
	for _, gap := range listing.Gaps[:min(len(listing.Gaps), maxGaps)] {
		skill.Problems = append(skill.Problems, facts.Problem{Code: gap.Code, File: gap.Path, Message: gap.Message})
	}
	for _, c := range r.collectors {
		c.finish(skill, listing)
	}
	r.collectors = nil
}
