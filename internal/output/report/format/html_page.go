package format

import (
	"fmt"
	"html/template"
	"slices"

	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// page is what the templates see.
type page struct {
	*report.Inventory
	Style          template.CSS
	Script         template.JS
	SecurityPolicy string

	Rows      []*report.Skill
	Tallies   []*report.RuleTally
	Waivers   []*report.Waiver
	Conflicts []report.Conflict
	Concerns  []report.Concern
	Standings []report.Standing
	Matrix    []report.Framework
	// Hosts is sorted. The script knows a host by its place in it.
	Hosts   []string
	anchors map[*report.Skill]int
}

func newPage(inventory *report.Inventory) *page {
	p := &page{Inventory: inventory, Rows: inventory.WorstFirst(), Tallies: inventory.Rules(), Waivers: inventory.Waivers(), anchors: map[*report.Skill]int{}}
	p.Concerns, p.Standings, p.Matrix, p.Hosts = inventory.Concerns(), inventory.Standings(), report.Matrix(p.Tallies), inventory.Hosts()
	for i, skill := range p.Rows {
		p.anchors[skill] = i + 1
	}
	if inventory.Fleet() {
		p.Conflicts = inventory.Conflicts()
	}
	return p
}

func (p *page) Headline() string { return Headline(p.Inventory) }
func (p *page) OpenWaivers() int { return report.OpenWaivers(p.Waivers) }

// Anchor is the element id of a skill's row.
func (p *page) Anchor(skill *report.Skill) string { return fmt.Sprint("skill-", p.anchors[skill]) }

// Tone colours the verdict. A report that judged nothing, or cannot speak for every host, is never green.
func (p *page) Tone() string {
	switch {
	case p.Summary.Denied > 0:
		return decision.Deny
	case p.Summary.Warned > 0 || p.Summary.Skills == 0 || len(p.Concerns) > 0 || firstDoubt(p.Inventory) != "":
		return decision.Warn
	}
	return report.Allow
}

// Copies counts the folders on all hosts.
func (p *page) Copies() (n int) {
	for _, skill := range p.Skills {
		n += len(skill.Copies)
	}
	return n
}

// Attested counts the audits whose attestation was verified.
func (p *page) Attested() int {
	return len(slices.DeleteFunc(slices.Clone(p.Audits), func(audit *report.Audit) bool { return audit.Signer == "" }))
}

// action is a rule with findings to act on, and the first few of them.
type action struct {
	*report.RuleTally
	Level string
	Shown []report.Hit
	Other int
}

// Actions lists the rules that deny or warn.
func (p *page) Actions() []action {
	var actions []action
	for _, tally := range p.Tallies {
		if hits := slices.Concat(widestFirst(tally.Failed), widestFirst(tally.Warned)); len(hits) > 0 {
			shown := pick(len(hits) <= 4, len(hits), 3)
			actions = append(actions, action{tally, levelWord(hits[0].Finding), hits[:shown], len(hits) - shown})
		}
	}
	return actions
}

func widestFirst(hits []report.Hit) []report.Hit {
	return slices.SortedStableFunc(slices.Values(hits), func(a, b report.Hit) int { return len(b.Skill.Copies) - len(a.Skill.Copies) })
}

// Reach names the hosts where the skill has a finding of the same rule and level.
func (p *page) Reach(hit report.Hit) string {
	affected := report.Skill{Copies: slices.DeleteFunc(slices.Clone(hit.Skill.Copies), func(c report.Copy) bool {
		return !slices.Contains(c.Rules(report.OutcomeOf(hit.Finding)), hit.Finding.Rule)
	})}
	return hostsText(affected.Hosts())
}

// EndingWaivers lists the waivers that have expired or soon will.
func (p *page) EndingWaivers() []*report.Waiver {
	return slices.DeleteFunc(slices.Clone(p.Waivers), func(w *report.Waiver) bool { return !w.Expired() && !w.Expiring() })
}
