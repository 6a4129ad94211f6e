// Package report turns one audit, or the saved audits of a fleet, into the one value that every
// output format is written from, and answers the questions that several formats share.
package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/skillvisa/skillvisa/policy/decision"
)

// Allow is the verdict beside decision.Deny and decision.Warn.
const Allow = "allow"

// Inventory is all that a report says.
type Inventory struct {
	// Time and Version are those of the audit, or of the merge.
	Time    time.Time
	Version string
	// Merged is true for an inventory read from saved audits.
	Merged bool
	Audits []*Audit
	Skills []*Skill
	// Summary counts each of Skills once, by its worst verdict.
	Summary decision.Summary
	// Policy is the current one, and PolicyBasis says how it was chosen among several.
	Policy      decision.Policy
	PolicyBasis string
	// Superseded counts the audits left out for a newer one of the same host, project and scope.
	Superseded int
	Unreadable []Failure
	// Changes is nil unless there was an older inventory to compare with.
	Changes *Changes
}

// Audit is a report without its results.
type Audit struct {
	decision.Report
	// Signer is set if the file that it was read from had a verified attestation.
	Signer string
}

// Failure is a saved audit that was left out.
type Failure struct {
	File    string `json:"file"`
	Message string `json:"message"`
}

// Skill is one content and every place where it is. The embedded Copy has the worst verdict.
type Skill struct {
	Copy
	Copies []Copy
}

// FromAudit presents one audit. Each of its results stays a skill of its own.
func FromAudit(report *decision.Report) *Inventory {
	audit := &Audit{Report: *report}
	audit.Results = nil
	inventory := &Inventory{Time: report.Time, Version: report.Version, Audits: []*Audit{audit}, Policy: report.Policy}
	for _, result := range report.Results {
		inventory.add([]Copy{{audit, result.Skill, result.Decision}})
	}
	return inventory
}

func (inv *Inventory) add(copies []Copy) {
	slices.SortStableFunc(copies, func(a, b Copy) int { return Rank(a.Verdict()) - Rank(b.Verdict()) })
	inv.Skills = append(inv.Skills, &Skill{Copy: copies[0], Copies: copies})
	inv.Summary.Add(&copies[0].Decision)
}

// Fleet reports whether the inventory spans several audits.
func (inv *Inventory) Fleet() bool { return len(inv.Audits) > 1 }

// WorstFirst orders the skills by verdict, then by how widespread they are, then by id.
func (inv *Inventory) WorstFirst() []*Skill {
	return slices.SortedStableFunc(slices.Values(inv.Skills), func(a, b *Skill) int {
		return cmp.Or(Rank(a.Verdict())-Rank(b.Verdict()), len(b.Copies)-len(a.Copies), cmp.Compare(a.Facts.ID, b.Facts.ID))
	})
}

// Notices lists the distinct remarks of all audits.
func (inv *Inventory) Notices() []string {
	var notices []string
	for _, audit := range inv.Audits {
		notices = append(notices, audit.Notices...)
	}
	return distinct(notices)
}

// Rank orders verdicts, the worst first.
func Rank(verdict string) int {
	return slices.Index([]string{decision.Deny, decision.Warn, Allow}, verdict)
}

// Variants splits a skill into groups of copies with the same id, tier, review and objections, the worst first.
func (s *Skill) Variants() []*Skill {
	if len(s.Copies) == 1 {
		return []*Skill{s}
	}
	var variants []*Skill
	for _, copies := range groupBy(s.Copies, Copy.judgement) {
		variants = append(variants, &Skill{Copy: copies[0], Copies: copies})
	}
	return variants
}

// Hosts names the hosts that hold the skill.
func (s *Skill) Hosts() []string {
	hosts := make([]string, len(s.Copies))
	for i, c := range s.Copies {
		hosts[i] = c.Audit.Host
	}
	return distinct(hosts)
}

func distinct(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}

// groupBy keeps the order of first appearance.
func groupBy[T any, K comparable](values []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, value := range values {
		k := key(value)
		at, seen := index[k]
		if !seen {
			at, index[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], value)
	}
	return groups
}
