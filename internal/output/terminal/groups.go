package terminal

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/policy/decision"
)

const waived = "waived"

func rank(verdict string) int {
	return slices.Index([]string{decision.Deny, decision.Warn, waived, "allow"}, verdict)
}

func levelOf(finding decision.Finding) string {
	if finding.Waived {
		return waived
	}
	return finding.Level
}

// group is the skills of one plugin, of one source, or else of one root.
type group struct {
	name, source string
	ids          []string
	summary      decision.Summary
	folds        []*fold
}

// fold is what one rule found in one group.
type fold struct {
	level, rule, deferred, title string
	// ids has one entry for each skill, and last is the latest of them.
	ids      []string
	last     *facts.Skill
	findings []decision.Finding
	// unreviewedPlugin is the plugin's own finding that nobody has reviewed it, which speaks for those of its skills.
	unreviewedPlugin *decision.Finding
}

func (p *Printer) groups(report *decision.Report) []*group {
	titles := map[string]string{}
	for _, rule := range report.Policy.Rules {
		titles[rule.ID] = rule.Title
	}
	var groups []*group
	byName := map[[2]string]*group{}
	for _, result := range report.Results {
		name, source := p.groupOf(result.Skill)
		g := byName[[2]string{name, source}]
		if g == nil {
			g = &group{name: name, source: source}
			groups, byName[[2]string{name, source}] = append(groups, g), g
		}
		g.ids = append(g.ids, result.Skill.ID)
		g.summary.Add(&result.Decision)
		for _, finding := range result.Decision.Findings {
			g.add(result.Skill, finding, titles[finding.Rule])
		}
	}
	for _, g := range groups {
		slices.SortFunc(g.folds, func(a, b *fold) int {
			return cmp.Or(rank(a.level)-rank(b.level), cmp.Compare(b.deferred, a.deferred), len(b.ids)-len(a.ids), cmp.Compare(a.rule, b.rule))
		})
	}
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(rank(a.verdict())-rank(b.verdict()), cmp.Compare(a.name, b.name))
	})
	return groups
}

// groupOf does not go by a claimed origin, with which a skill could list itself under another's name.
func (p *Printer) groupOf(skill *facts.Skill) (name, source string) {
	if skill.Origin.Assurance != facts.AssuranceClaimed {
		source = skill.Origin.Source
	}
	switch {
	case skill.Plugin.ID != "":
		return skill.Plugin.ID, source
	case source != "":
		return source, ""
	}
	return p.Path(cmp.Or(skill.Root.Path, filepath.Dir(skill.Path))), ""
}

func (g *group) add(skill *facts.Skill, finding decision.Finding, title string) {
	i := slices.IndexFunc(g.folds, func(f *fold) bool {
		return f.rule == finding.Rule && f.level == levelOf(finding) && f.deferred == finding.Deferred
	})
	if i < 0 {
		i, g.folds = len(g.folds), append(g.folds, &fold{level: levelOf(finding), rule: finding.Rule, deferred: finding.Deferred, title: title})
	}
	f := g.folds[i]
	if skill.IsPlugin() && finding.Rule == "provenance.unreviewed" {
		f.unreviewedPlugin = &finding
	}
	if f.findings = append(f.findings, finding); f.last != skill {
		f.ids, f.last = append(f.ids, skill.ID), skill
	}
}

func (g *group) verdict() string {
	switch {
	case g.summary.Denied > 0:
		return decision.Deny
	case g.summary.Warned > 0:
		return decision.Warn
	}
	return "allow"
}

func (g *group) heading() string {
	var counts []string
	for i, n := range []int{g.summary.Denied, g.summary.Warned, g.summary.Allowed} {
		if n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", []string{"denied", "warned", "allowed"}[i]))
		}
	}
	heading := g.name + ": " + strings.Join(counts, ", ")
	if len(g.folds) == 0 {
		heading += " (" + prose.Few(fewNames, g.ids) + ")"
	}
	if g.source != "" {
		heading += ", from " + g.source
	}
	return heading
}

// describe gives the findings' own words if they agree or are about one skill, and otherwise the rule's title.
func (f *fold) describe(g *group) string {
	first := f.findings[0]
	who, what := f.ids[0], Describe(first)
	agree := !slices.ContainsFunc(f.findings, func(other decision.Finding) bool { return Describe(other) != what })
	switch {
	case len(f.ids) > 1 && len(f.ids) == len(g.ids):
		who = fmt.Sprintf("all %d", len(f.ids))
	case len(f.ids) > 1:
		who = fmt.Sprintf("%d (%s)", len(f.ids), prose.Few(fewNames, f.ids))
	}
	switch {
	case agree:
	case f.unreviewedPlugin != nil:
		what = Describe(*f.unreviewedPlugin)
	case len(f.ids) == 1 || f.title == "":
		what += fmt.Sprintf(" (and %d more)", len(f.findings)-1)
	default:
		what = Describe(decision.Finding{Message: f.title, Deferred: f.deferred})
	}
	return fmt.Sprintf("%s: %s: %s", f.rule, who, what)
}

// remedy is empty unless one does for all the findings.
func (f *fold) remedy() string {
	if f.unreviewedPlugin != nil && f.level != waived {
		return f.unreviewedPlugin.Remedy
	}
	remedy := f.findings[0].Remedy
	if f.level == waived || slices.ContainsFunc(f.findings, func(other decision.Finding) bool { return other.Remedy != remedy }) {
		return ""
	}
	return remedy
}
