package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/policy/decision"
)

const (
	// roomyLines is how long an audit may be with a line for each rule and its fix. With the totals, that is two screens.
	roomyLines = 44
	// usualWidth stands in for that of a terminal when lines are counted.
	usualWidth = 80
	fewNames   = 3
)

// Audit prints each plugin or source with its findings folded by rule, denials first, and then the totals.
func (p *Printer) Audit(report *decision.Report) {
	groups := p.groups(report)
	var roomy strings.Builder
	trial := *p
	trial.w, trial.colour = &roomy, false
	trial.roomy(groups)
	rows, width := 0, cmp.Or(p.width, usualWidth)
	for line := range strings.Lines(roomy.String()) {
		rows += 1 + max(displayWidth(line)-2, 0)/width
	}
	if rows <= roomyLines {
		p.roomy(groups)
	} else {
		p.compact(groups)
	}
	p.totals(report)
}

func (p *Printer) roomy(groups []*group) {
	told := map[string]bool{}
	for _, g := range groups {
		p.verdictLine("", g.verdict(), " "+g.heading(), false)
		for _, f := range g.folds {
			p.verdictLine("  ", f.level, f.describe(g), false)
			if remedy := f.remedy(); remedy != "" && !told[remedy] {
				told[remedy] = true
				p.Line("       fix: %s", remedy)
			}
		}
		p.write("\n")
	}
}

// compact keeps a line for each rule that denies or would deny, and only counts the others.
func (p *Printer) compact(groups []*group) {
	var clean []string
	for _, g := range groups {
		if len(g.folds) == 0 {
			clean = append(clean, fmt.Sprintf("%s (%d)", g.name, len(g.ids)))
			continue
		}
		p.verdictLine("", g.verdict(), " "+g.heading(), true)
		counts := map[string][]string{}
		for _, f := range g.folds {
			if f.level == decision.Deny || f.deferred != "" {
				p.verdictLine("  ", f.level, f.describe(g), f.deferred == "")
			} else {
				counts[f.level] = append(counts[f.level], fmt.Sprintf("%s (%d)", f.rule, len(f.ids)))
			}
		}
		for _, level := range []string{decision.Warn, waived} {
			if len(counts[level]) > 0 {
				p.verdictLine("  ", level, prose.Few(fewNames, counts[level]), true)
			}
		}
	}
	if len(clean) > 0 {
		p.verdictLine("", "allow", " "+prose.Few(fewNames, clean), true)
	}
	p.write("\n")
}

// verdictLine starts a line with a verdict. With cut, what would pass the terminal's edge is left out.
func (p *Printer) verdictLine(indent, verdict, text string, cut bool) {
	text = escape.Line(text)
	if room := p.width - len(indent+verdict+" "); cut && room > minColumnWidth && displayWidth(text) > room {
		text = twwidth.Truncate(text, room, "...")
	}
	p.write(indent + p.paint(verdict) + " " + text + "\n")
}

// FullAudit prints a row for each skill, then every finding, denials first, and then the totals.
func (p *Printer) FullAudit(report *decision.Report) {
	var rows [][]string
	results := WorstFirst(report.Results)
	for _, result := range results {
		skill := result.Skill
		rows = append(rows, []string{result.Decision.Verdict(), skill.ID, skill.Tier, skill.Kind, p.Path(skill.Path), skill.Origin.Brief()})
	}
	p.Section(rows, "VERDICT", "SKILL", "TIER", "KIND", "PATH", "ORIGIN")
	for i := range results {
		if len(results[i].Decision.Findings) > 0 {
			p.Result(&results[i])
			p.write("\n")
		}
	}
	p.totals(report)
}

// WorstFirst returns the results with the denied before the warned, and those before the allowed.
func WorstFirst(results []decision.Result) []decision.Result {
	return slices.SortedStableFunc(slices.Values(results), func(a, b decision.Result) int {
		return rank(a.Decision.Verdict()) - rank(b.Decision.Verdict())
	})
}

func (p *Printer) totals(report *decision.Report) {
	s := report.Summary
	p.Line("%s: %d allowed, %d warned, %d denied (profile %s)", prose.Count(s.Skills, "skill"), s.Allowed, s.Warned, s.Denied, report.Policy.Profile)
	if report.Policy.Mode == "observe" {
		observed := 0
		for _, result := range report.Results {
			if result.Decision.Allow && slices.ContainsFunc(result.Decision.Findings, func(f decision.Finding) bool { return f.Deferred == "observe" }) {
				observed++
			}
		}
		p.Line("OBSERVE MODE: %s allowed above would be denied if policy were enforced.", prose.Count(observed, "skill"))
	}
}
