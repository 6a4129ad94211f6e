package report

import (
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// assessedRules holds the rules that are asked in an audit.
func assessedRules(rules []decision.Rule) map[string]bool {
	assessed := map[string]bool{}
	for _, rule := range rules {
		assessed[rule.ID] = rule.Applies && judgesAudits(rule)
	}
	return assessed
}

func judgesAudits(rule decision.Rule) bool {
	return len(rule.Actions) == 0 || slices.Contains(rule.Actions, decision.ActionAudit)
}

// whyUnjudged says why a rule's silence about some copy of a skill proves nothing. It is empty for a pass.
func whyUnjudged(rule decision.Rule, skill *Skill, assessed map[*Audit]map[string]bool) string {
	for _, c := range skill.Copies {
		asked, known := assessed[c.Audit][rule.ID]
		switch {
		case !known:
			return "not in the audit's list of rules"
		case !judgesAudits(rule):
			return "not asked in an audit"
		case !asked && rule.Level == "off":
			return "switched off"
		case !asked:
			return "not configured"
		case !judgedWhole(c, assessed[c.Audit]):
			return "not read or judged whole"
		}
		if lack := lacks(rule.ID, c.Facts); lack != "" {
			return lack
		}
	}
	return ""
}

// judgedWhole is false if the copy has no folder or was not read whole, or if policy failed on it,
// which shows as a denial in the name of no rule.
func judgedWhole(c Copy, assessed map[string]bool) bool {
	return c.Facts.Path != "" && !slices.ContainsFunc(c.Decision.Findings, func(finding decision.Finding) bool {
		return finding.Rule == "integrity.incomplete" || finding.Level == decision.Deny && !assessed[finding.Rule]
	})
}

// lacks names what a built-in rule would check, if the skill does not have it.
// An unsigned skill has no broken signature, and is no evidence for signed components either.
func lacks(rule string, skill *facts.Skill) string {
	pinned := func(wanted func(source string) bool) bool {
		return slices.ContainsFunc(skill.Pins, func(pin facts.Pin) bool {
			return pin.Source != "approval" && pin.Status != "unverifiable" && wanted(pin.Source)
		})
	}
	isReceipt := func(source string) bool { return source == "receipt" }
	isLock := func(source string) bool { return source == "lock" || source == "wheel" || source == "apm" }
	switch {
	case strings.HasPrefix(rule, "signature.") && len(skill.Signatures) == 0:
		return "no signature to check"
	case rule == "content.reported" && len(skill.Evidence) == 0:
		return "no other scanner's findings"
	case rule == "integrity.modified" && !pinned(isReceipt),
		rule == "integrity.lock_mismatch" && !pinned(isLock),
		rule == "integrity.weak_mismatch" && !pinned(func(source string) bool { return !isReceipt(source) && !isLock(source) }):
		return "no record to compare with"
	}
	return ""
}
