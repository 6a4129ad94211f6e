package terminal

import (
	"fmt"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Result prints a verdict with its findings, for each candidate if there are several.
func (p *Printer) Result(result *decision.Result) {
	if len(result.Candidates) > 0 {
		p.Line("%d folders could load, and all must pass.", len(result.Candidates))
		for i := range result.Candidates {
			p.write("\n")
			p.Result(&result.Candidates[i])
		}
		return
	}
	skill := result.Skill
	heading := fmt.Sprintf("%s (%s) %s", skill.ID, skill.Tier, p.Path(skill.Path))
	p.write(p.paint(result.Decision.Verdict()) + "  " + escape.Line(strings.TrimSpace(heading)) + "\n")
	p.Findings(result.Decision.Findings)
}

// Findings prints each finding with its place, and each remedy once.
func (p *Printer) Findings(findings []decision.Finding) {
	for i, finding := range findings {
		p.write("  " + p.paint(levelOf(finding)) + " " + escape.Line(finding.Rule+": "+Describe(finding)) + "\n")
		repeated := i+1 < len(findings) && findings[i+1].Remedy == finding.Remedy
		if finding.Remedy != "" && !finding.Waived && !repeated {
			p.Line("       fix: %s", finding.Remedy)
		}
	}
}

// Describe gives a finding with its place, and why it does not deny if it would have. The text is not yet escaped.
func Describe(finding decision.Finding) string {
	text := finding.Message
	if finding.File != "" {
		text = prose.Position(finding.File, finding.Line) + " " + text
	}
	switch {
	case finding.Waiver != nil:
		text += fmt.Sprintf(" [waived by %s until %s: %s]", finding.Waiver.Owner, finding.Waiver.Expires, finding.Waiver.Reason)
	case finding.Deferred == "observe":
		text += " [WOULD BE DENIED, but policy only observes]"
	case finding.Deferred != "":
		text += " [denial " + finding.Deferred + "]"
	}
	return text
}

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
