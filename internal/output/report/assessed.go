package report

import (
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func rulesByID(rules []decision.Rule) map[string]decision.Rule {
	byID := map[string]decision.Rule{}
	for _, rule := range rules {
		if rule.Assesses == nil {
			rule.Assesses = assessedInOldAudits(rule.ID)
		}
		byID[rule.ID] = rule
	}
	return byID
}

// assessedInOldAudits migrates audits that were saved before rules said what they assess. It never grows.
func assessedInOldAudits(id string) []string {
	if strings.HasPrefix(id, "signature.") {
		return []string{"signatures"}
	}
	return map[string][]string{
		"content.reported":        {"evidence"},
		"integrity.modified":      {"pins.receipt"},
		"integrity.lock_mismatch": {"pins.lock", "pins.wheel", "pins.apm"},
		"integrity.weak_mismatch": {"pins.skills-cli", "pins.skills-cli-global", "pins.gh-skill"},
	}[id]
}

// assessment is all that decides which rules had something to judge in a copy.
type assessment struct {
	// rules stands for a list of rules, which the audits with the same ones share.
	rules *decision.Rule
	facts *facts.Skill
	pins  *[]facts.Pin
	whole bool
}

// assessor works out each assessment once, however many hosts have it.
type assessor map[*decision.Rule]map[string]decision.Rule

func (a assessor) rulesOf(audit *Audit) (list *decision.Rule, isNew bool) {
	if len(audit.Policy.Rules) == 0 {
		return nil, false
	}
	list = &audit.Policy.Rules[0]
	if isNew = a[list] == nil; isNew {
		a[list] = rulesByID(audit.Policy.Rules)
	}
	return list, isNew
}

func (a assessor) assessments(skill *Skill) (all []assessment) {
	seen := map[assessment]bool{}
	for _, c := range skill.Copies {
		list, _ := a.rulesOf(c.Audit)
		if one := (assessment{list, c.Facts, c.pins, judgedWhole(c, a[list])}); !seen[one] {
			seen[one], all = true, append(all, one)
		}
	}
	return all
}

// whyUnjudged says why a rule's silence about some copy of a skill proves nothing. It is empty for a pass.
func (a assessor) whyUnjudged(id string, copies []assessment) string {
	for _, c := range copies {
		rule, known := a[c.rules][id]
		switch {
		case !known:
			return "not in the audit's list of rules"
		case !rule.Judges(decision.ActionAudit):
			return "not asked in an audit"
		case !rule.Applies && rule.Level == "off":
			return "switched off"
		case !rule.Applies:
			return "not configured"
		case !c.whole:
			return "not read or judged whole"
		}
		if lack := lacks(rule.Assesses, c.facts, *c.pins); lack != "" {
			return lack
		}
	}
	return ""
}

// judgedWhole is false if the copy has no folder or was not read whole, or if policy failed on it,
// which shows as a denial in the name of no rule.
func judgedWhole(c Copy, rules map[string]decision.Rule) bool {
	return c.Path != "" && !slices.ContainsFunc(c.Decision.Findings, func(finding decision.Finding) bool {
		return finding.Rule == "integrity.incomplete" || finding.Level == decision.Deny && !rules[finding.Rule].Applies
	})
}

// lacks says what is missing if the skill has nothing that a rule assesses.
// An unsigned skill has no broken signature, and is no evidence for signed components either.
func lacks(assesses []string, skill *facts.Skill, pins []facts.Pin) (lack string) {
	for _, what := range assesses {
		var has bool
		switch fact, source, _ := strings.Cut(what, "."); fact {
		case "signatures":
			has, lack = len(skill.Signatures) > 0, "no signature to check"
		case "evidence":
			has, lack = len(skill.Evidence) > 0, "no other scanner's findings"
		case "pins":
			has = slices.ContainsFunc(pins, func(pin facts.Pin) bool { return pin.Source == source && pin.Status != "unverifiable" })
			lack = "no record to compare with"
		default:
			lack = "assesses something that this version does not know"
		}
		if has {
			return ""
		}
	}
	return lack
}
