package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/enforce/hookinstall"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy"
)

// refusalPreview prints what the hook would refuse.
type refusalPreview struct {
	*hookinstall.Preview
	harness string
	gate    *policy.Gate
}

func (c *hookChange) preview(ctx context.Context, target hookinstall.Target) (*refusalPreview, error) {
	c.options.Harness = target.Harness.Name
	gate, err := c.gate()
	if err != nil {
		return nil, fmt.Errorf("%w\nThe hook would refuse every skill, so it was not installed", err)
	}
	r := &refusalPreview{harness: c.options.Harness, gate: gate}
	r.Preview, err = target.Preview(ctx, gate)
	return r, err
}

func (r *refusalPreview) print(p *terminal.Printer) {
	present := prose.Count(r.Present, "skill")
	for _, place := range r.Unsearched {
		p.Line("Any skill may be refused, because %s %s.", p.Path(place.Path), place.Findings[0].Message)
	}
	if len(r.Refused) == 0 {
		if len(r.Unsearched) == 0 {
			p.Line("%s finds %s here, and none would be refused.", r.harness, present)
		}
		return
	}
	p.Line("%s finds %s here, and %d would be refused:", r.harness, present, len(r.Refused))
	p.Line("")
	var rows [][]string
	for _, skill := range r.Refused {
		var rules []string
		for _, finding := range skill.Findings {
			rules = append(rules, finding.Rule)
		}
		rows = append(rows, []string{skill.ID, p.Path(skill.Path), strings.Join(slices.Compact(rules), ", ")})
	}
	p.Table([]string{"SKILL", "PATH", "DENIED BY"}, rows)
	p.Line("")
	// One example for each rule and source is enough to show the way.
	shown := map[string]bool{}
	for _, skill := range r.Refused {
		for _, finding := range skill.Findings {
			if key := finding.Rule + " " + skill.Source; !shown[key] && finding.Remedy != "" {
				shown[key] = true
				p.Line("%s: %s", skill.ID, finding.Remedy)
			}
		}
	}
	p.Line("For the evidence and the fix: skillvisa explain PATH")
	p.Line("")
}
