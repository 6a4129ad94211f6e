package format

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// bar is one line of a chart.
type bar struct {
	Label    string
	Total    int
	Segments []segment
}

type segment struct {
	Class        string
	Count        int
	Start, Width float64
}

func newBar(label string, deny, warn, waived, allow int) bar {
	all := []segment{{Class: "deny", Count: deny}, {Class: "warn", Count: warn}, {Class: "waived", Count: waived}, {Class: "allow", Count: allow}}
	return bar{label, deny + warn + waived + allow, slices.DeleteFunc(all, func(s segment) bool { return s.Count <= 0 })}
}

// Text is the bar in words.
func (b bar) Text() string {
	words := map[string]string{"deny": "denied", "warn": "with warnings", "waived": "waived", "allow": "allowed"}
	var parts []string
	for _, s := range b.Segments {
		parts = append(parts, fmt.Sprint(s.Count, " ", words[s.Class]))
	}
	return strings.Join(parts, ", ")
}

// scaled sets the segments' places in percent of the longest bar. The smallest stays visible.
func scaled(bars ...bar) []bar {
	const narrowest = 0.6
	longest := 0
	for _, b := range bars {
		longest = max(longest, b.Total)
	}
	for _, b := range bars {
		start := 0.0
		for i := range b.Segments {
			s := &b.Segments[i]
			s.Start, s.Width = start, max(narrowest, 100*float64(s.Count)/float64(longest))
			start += s.Width
		}
	}
	return bars
}

func summaryBar(label string, s decision.Summary) bar {
	return newBar(label, s.Denied, s.Warned, 0, s.Allowed)
}

// VerdictBar shows all skills.
func (p *page) VerdictBar() bar { return scaled(summaryBar("", p.Summary))[0] }

// TierBars counts each skill under the tier of its worst copy.
func (p *page) TierBars() []bar {
	order := facts.Tiers()
	summaries := map[string]decision.Summary{}
	for _, skill := range p.Skills {
		summary := summaries[skill.Facts.Tier]
		summary.Add(&skill.Decision)
		summaries[skill.Facts.Tier] = summary
	}
	var bars []bar
	for _, tier := range slices.SortedFunc(maps.Keys(summaries), func(a, b string) int {
		return cmp.Or(slices.Index(order, a)-slices.Index(order, b), cmp.Compare(a, b))
	}) {
		bars = append(bars, summaryBar(tier, summaries[tier]))
	}
	return scaled(bars...)
}

// RuleBars shows the rules with findings.
func (p *page) RuleBars() []bar {
	var bars []bar
	for _, tally := range p.Tallies {
		if b := newBar(tally.ID, len(tally.Failed), len(tally.Warned), len(tally.Waived), 0); b.Total > 0 {
			bars = append(bars, b)
		}
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return b.Total - a.Total })
	return scaled(bars...)
}
