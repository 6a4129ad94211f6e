package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/policy/decision"
)

// Outcome is what became of a rule for a skill, of a rule for all skills, or of a control.
type Outcome int

// Outcomes, the worst first.
const (
	Failed Outcome = iota
	Warned
	Waived
	NotAssessed
	Passed
)

func (o Outcome) String() string {
	return [...]string{"failed", "warned", "waived", "not assessed", "passed"}[o]
}

// OutcomeOf is Failed, Warned or Waived.
func OutcomeOf(finding decision.Finding) Outcome {
	switch {
	case finding.Waived:
		return Waived
	case finding.Level == decision.Deny:
		return Failed
	}
	return Warned
}

// RuleTally groups the skills by their outcome under one rule. A skill counts by its worst copy.
type RuleTally struct {
	decision.Rule
	Failed, Warned, Waived []Hit
	Passed, NotAssessed    int
	// Reason says why the first skill that was not assessed was not.
	Reason string
}

// Hit is a rule's first finding about a skill, on the first copy that has it.
type Hit struct {
	Skill   *Skill
	Copy    Copy
	Finding decision.Finding
}

// Outcome is Passed only if the rule judged some skill and objected to none.
func (t *RuleTally) Outcome() Outcome {
	switch {
	case len(t.Failed) > 0:
		return Failed
	case len(t.Warned) > 0:
		return Warned
	case len(t.Waived) > 0:
		return Waived
	case t.Passed > 0:
		return Passed
	}
	return NotAssessed
}

// Rules tallies every rule about skills that an audit had or a finding names: the worst first, then by urgency and skills affected.
func (inv *Inventory) Rules() []*RuleTally {
	tallies := map[string]*RuleTally{}
	describe := func(rules ...decision.Rule) {
		for _, rule := range rules {
			if tallies[rule.ID] == nil && !strings.HasPrefix(rule.ID, "command.") {
				tallies[rule.ID] = &RuleTally{Rule: rule}
			}
		}
	}
	describe(inv.Policy.Rules...)
	rules := assessor{}
	for _, audit := range inv.Audits {
		if _, isNew := rules.rulesOf(audit); isNew {
			describe(audit.Policy.Rules...)
		}
	}
	for _, skill := range inv.Skills {
		for _, c := range skill.Copies {
			for _, finding := range c.Decision.Findings {
				if tallies[finding.Rule] == nil {
					tallies[finding.Rule] = &RuleTally{Rule: decision.Rule{ID: finding.Rule, Remedy: finding.Remedy}}
				}
			}
		}
	}
	for _, skill := range inv.Skills {
		hits, copies := worstHits(skill), rules.assessments(skill)
		for id, tally := range tallies {
			if hit, found := hits[id]; found {
				list := [...]*[]Hit{&tally.Failed, &tally.Warned, &tally.Waived}[OutcomeOf(hit.Finding)]
				*list = append(*list, hit)
			} else if reason := rules.whyUnjudged(id, copies); reason != "" {
				tally.NotAssessed++
				tally.Reason = cmp.Or(tally.Reason, reason)
			} else {
				tally.Passed++
			}
		}
	}
	return slices.SortedFunc(maps.Values(tallies), func(a, b *RuleTally) int {
		return cmp.Or(int(a.Outcome()-b.Outcome()), urgency(a.ID, a.Outcome())-urgency(b.ID, b.Outcome()),
			len(b.Failed)-len(a.Failed), len(b.Warned)-len(a.Warned), cmp.Compare(a.ID, b.ID))
	})
}

func worstHits(skill *Skill) map[string]Hit {
	hits := map[string]Hit{}
	for _, c := range skill.Copies {
		for _, finding := range c.Decision.Findings {
			if hit, found := hits[finding.Rule]; !found || OutcomeOf(finding) < OutcomeOf(hit.Finding) {
				hits[finding.Rule] = Hit{skill, c, c.localised(finding)}
			}
		}
	}
	return hits
}
