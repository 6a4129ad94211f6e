package terminal

import (
	"strings"

	"github.com/skillvisa/skillvisa/policy/decision"
)

// Policy prints each rule with its level, and then the waivers.
func (p *Printer) Policy(policy *decision.Policy) {
	var rules, waivers [][]string
	for _, rule := range policy.Rules {
		rules = append(rules, []string{rule.ID, Level(rule), rule.SetBy, rule.Title})
	}
	for _, w := range policy.Waivers {
		waivers = append(waivers, []string{w.Rule, w.Skill, w.Owner, w.Expires, w.Reason})
	}
	p.Section(rules, "RULE", "LEVEL", "SET BY", "TITLE")
	p.Section(waivers, "WAIVED RULE", "SKILL", "OWNER", "EXPIRES", "REASON")
	p.Line("profile %s, mode %s, %s", policy.Profile, policy.Mode, policy.Digest)
}

// Level says what a rule does when it is tripped, and from when.
func Level(rule decision.Rule) string {
	if rule.Level == "default" {
		rule.Level = strings.Join(rule.Gives, " or ")
	}
	switch {
	case !rule.Applies && rule.Level != "off":
		return "unused"
	case rule.Starts != "":
		return rule.Level + " from " + rule.Starts
	}
	return rule.Level
}
