package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/output/look"
	"github.com/skillvisa/skillvisa/internal/output/report"
)

// Outcomes lists the outcomes in the order of the matrix's key.
func (p *page) Outcomes() []report.Outcome {
	return []report.Outcome{report.Failed, report.Warned, report.Waived, report.Passed, report.NotAssessed}
}

// Tally counts a framework's controls with an outcome.
func (p *page) Tally(framework report.Framework, outcome report.Outcome) int {
	return len(slices.DeleteFunc(slices.Clone(framework.Controls), func(c *report.Control) bool { return c.Outcome() != outcome }))
}

// ruleGroup holds the rules of a control whose tallies read the same.
type ruleGroup struct {
	Outcome report.Outcome
	Text    string
	Rules   []*report.RuleTally
}

// ruleGroups keeps the rules' order, but puts those that judged nothing last.
func ruleGroups(control *report.Control) []ruleGroup {
	var assessed, others []ruleGroup
	for _, rule := range control.Rules {
		groups, text := pick(rule.Outcome() == report.NotAssessed, &others, &assessed), talliedText(rule)
		if at := slices.IndexFunc(*groups, func(g ruleGroup) bool { return g.Text == text }); at >= 0 {
			(*groups)[at].Rules = append((*groups)[at].Rules, rule)
		} else {
			*groups = append(*groups, ruleGroup{rule.Outcome(), text, []*report.RuleTally{rule}})
		}
	}
	return append(assessed, others...)
}

func talliedText(rule *report.RuleTally) string {
	if rule.Outcome() == report.NotAssessed {
		return cmp.Or(rule.Reason, "no skill to judge")
	}
	var parts []string
	add := func(n int, text string) {
		if n > 0 {
			parts = append(parts, look.Number(n)+" "+text)
		}
	}
	add(len(rule.Failed), "failed")
	add(len(rule.Warned), "warned")
	add(len(rule.Waived), "waived")
	add(rule.Passed, "passed")
	add(rule.NotAssessed, "not assessed ("+rule.Reason+")")
	return strings.Join(parts, ", ")
}

// ObjectedControls lists the controls that some skill keeps from passing.
func (p *page) ObjectedControls() (controls []*report.Control) {
	for _, framework := range p.Matrix {
		for _, control := range framework.Controls {
			if control.Outcome() <= report.Waived {
				controls = append(controls, control)
			}
		}
	}
	return controls
}

// findingKeys names each finding's rule and outcome, as in "failed:a.b". The filters by rule and control look for these.
func findingKeys(skill *report.Skill) string {
	var keys []string
	for _, finding := range skill.Decision.Findings {
		keys = append(keys, report.OutcomeOf(finding).String()+":"+finding.Rule)
	}
	return strings.Join(slices.Compact(keys), " ")
}

// controlKeys names the findings that give a control its outcome.
func controlKeys(control *report.Control) string {
	var keys []string
	for _, rule := range control.Rules {
		keys = append(keys, control.Outcome().String()+":"+rule.ID)
	}
	return strings.Join(keys, " ")
}
