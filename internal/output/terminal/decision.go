package terminal

import (
	"fmt"
	"maps"
	"slices"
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
		level := finding.Level
		if finding.Waived {
			level = "waived"
		}
		p.write("  " + p.paint(level) + " " + escape.Line(finding.Rule+": "+Describe(finding)) + "\n")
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

// Report prints an audit: a row per skill, the findings, and the totals.
func (p *Printer) Report(report *decision.Report) {
	var rows [][]string
	for _, result := range report.Results {
		skill := result.Skill
		rows = append(rows, []string{result.Decision.Verdict(), skill.ID, skill.Tier, skill.Kind, p.Path(skill.Path), skill.Origin.Brief()})
	}
	p.Section(rows, "VERDICT", "SKILL", "TIER", "KIND", "PATH", "ORIGIN")
	shared, results := sharedFindings(report.Results)
	// Denials come last, where the eye lands.
	for _, verdict := range []string{"allow", decision.Warn, decision.Deny} {
		for i := range results {
			if result := &results[i]; len(result.Decision.Findings) > 0 && result.Decision.Verdict() == verdict {
				p.Result(result)
				p.write("\n")
			}
		}
	}
	for _, finding := range slices.SortedFunc(maps.Keys(shared), func(a, b decision.Finding) int { return strings.Compare(a.Message, b.Message) }) {
		p.Line("%s: %s", prose.Count(len(shared[finding]), "skill"), prose.Few(5, shared[finding]))
		p.Findings([]decision.Finding{finding})
		p.write("\n")
	}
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

// sharedFindings takes out the findings that are about a project, and so the same for each of its skills. It gives their ids by finding.
func sharedFindings(results []decision.Result) (map[decision.Finding][]string, []decision.Result) {
	shared, rest := map[decision.Finding][]string{}, slices.Clone(results)
	for i, result := range rest {
		rest[i].Decision.Findings = slices.DeleteFunc(slices.Clone(result.Decision.Findings), func(finding decision.Finding) bool {
			ofProject := finding.Rule == "provenance.untrusted_project" && !finding.Waived
			if ofProject {
				shared[finding] = append(shared[finding], result.Skill.ID)
			}
			return ofProject
		})
	}
	return shared, rest
}
