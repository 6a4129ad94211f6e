package format

import (
	"cmp"
	"maps"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/output/look"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func summaryBar(label string, s decision.Summary) look.Bar {
	return look.VerdictBar(label, s.Denied, s.Warned, 0, s.Allowed)
}

// VerdictBar shows all skills.
func (p *page) VerdictBar() look.Bar { return summaryBar("", p.Summary) }

// TierBars counts each skill under the tier of its worst copy.
func (p *page) TierBars() []look.Bar {
	order := facts.Tiers()
	summaries := map[string]decision.Summary{}
	for _, skill := range p.Skills {
		summary := summaries[skill.Facts.Tier]
		summary.Add(skill.Decision)
		summaries[skill.Facts.Tier] = summary
	}
	var bars []look.Bar
	for _, tier := range slices.SortedFunc(maps.Keys(summaries), func(a, b string) int {
		return cmp.Or(slices.Index(order, a)-slices.Index(order, b), cmp.Compare(a, b))
	}) {
		bars = append(bars, summaryBar(tier, summaries[tier]))
	}
	return look.Scaled(bars...)
}

// RuleBars shows the rules with findings.
func (p *page) RuleBars() []look.Bar {
	var bars []look.Bar
	for _, tally := range p.Tallies {
		if b := look.VerdictBar(tally.ID, len(tally.Failed), len(tally.Warned), len(tally.Waived), 0); b.Total > 0 {
			bars = append(bars, b)
		}
	}
	slices.SortStableFunc(bars, func(a, b look.Bar) int { return b.Total - a.Total })
	return look.Scaled(bars...)
}
