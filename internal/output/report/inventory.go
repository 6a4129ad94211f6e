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
	// Expected is what the hosts are held against.
	Expected Expected
	// Filter is what Narrow keeps.
	Filter Filter
	// Superseded counts the audits left out for a newer one of the same host, project and scope.
	Superseded int
	Unreadable []Failure
	// Changes is nil unless there was an older inventory to compare with.
	Changes *Changes
	// Period is nil unless the report is evidence over one. All else is then as at its end.
	Period *Period
}

// Audit is a report without its results.
type Audit struct {
	decision.Report
	// Signer is set if the file that it was read from had a verified attestation.
	Signer string
}

// user is empty unless the whole machine was audited.
func (a *Audit) user() string {
	if a.Health == nil {
		return ""
	}
	return a.Health.User
}

// Failure is a saved audit that was left out.
type Failure struct {
	File    string `json:"file"`
	Message string `json:"message"`
}

// Skill is one content and every place where it is. The embedded Copy has the worst verdict, and is whole.
type Skill struct {
	Copy
	Copies []Copy
}

// FromAudit presents one audit. Each of its results stays a skill of its own.
func FromAudit(report *decision.Report) *Inventory {
	audit := &Audit{Report: *report}
	audit.Results = nil
	inventory := &Inventory{Time: report.Time, Version: report.Version, Audits: []*Audit{audit}, Policy: report.Policy, Expected: Expected{Now: report.Time}}
	for i := range report.Results {
		inventory.add([]Copy{newCopy(audit, &report.Results[i])})
	}
	return inventory
}

func (inv *Inventory) add(copies []Copy) {
	slices.SortStableFunc(copies, func(a, b Copy) int { return Rank(a.Verdict()) - Rank(b.Verdict()) })
	inv.Skills = append(inv.Skills, newSkill(copies))
	inv.Summary.Add(copies[0].Decision)
}

func newSkill(copies []Copy) *Skill { return &Skill{Copy: copies[0].Whole(), Copies: copies} }

// collect makes the skills: in a fleet one for each content, and in a lone audit one for each copy.
func (inv *Inventory) collect(lists [][]Copy) {
	inv.Skills, inv.Summary = nil, decision.Summary{}
	if !inv.Fleet() {
		for _, c := range slices.Concat(lists...) {
			inv.add([]Copy{c})
		}
		return
	}
	// Counting first spares a large fleet the slack of lists that grow.
	counts, byContent := map[[2]string]int{}, map[[2]string][]Copy{}
	for _, copies := range lists {
		for _, c := range copies {
			counts[contentKey(c)]++
		}
	}
	for _, copies := range lists {
		for _, c := range copies {
			key := contentKey(c)
			byContent[key] = append(slices.Grow(byContent[key], counts[key]-len(byContent[key])), c)
		}
	}
	for _, copies := range byContent {
		inv.add(copies)
	}
	slices.SortFunc(inv.Skills, func(a, b *Skill) int {
		return cmp.Or(cmp.Compare(a.Facts.ID, b.Facts.ID), cmp.Compare(a.Facts.Digest, b.Facts.Digest), len(a.Facts.Files)-len(b.Facts.Files))
	})
}

// contentKey adds the id for skills of which nothing was read, since those all have one digest.
func contentKey(c Copy) [2]string {
	if len(c.Facts.Files) == 0 {
		return [2]string{c.Facts.Digest, c.Facts.ID}
	}
	return [2]string{c.Facts.Digest}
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
	groups := groupBy(s.Copies, Copy.judgement)
	if len(groups) == 1 {
		return []*Skill{s}
	}
	var variants []*Skill
	for _, copies := range groups {
		variants = append(variants, newSkill(copies))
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

// groupBy keeps the order of first appearance. A lone group is values itself.
func groupBy[T any, K comparable](values []T, key func(T) K) [][]T {
	if len(values) > 0 {
		first := key(values[0])
		if !slices.ContainsFunc(values[1:], func(value T) bool { return key(value) != first }) {
			return [][]T{values}
		}
	}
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
