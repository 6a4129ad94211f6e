package hook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// The model reads a reason, and findings quote the refused skill, so a reason is kept short.
const (
	maxFindings      = 3
	maxMessageLength = 400
	maxErrorLength   = 1000
)

// DenialOpening starts the reason for a refusal by policy, as against one for an error.
const DenialOpening = "skillvisa denied the skill"

// denialReason leaves out the remedies: they are commands, such as approve, that are the user's to run.
func denialReason(result *decision.Result) string {
	if skill := result.Skill; skill != nil && skill.Unsearched() {
		return escape.Line(fmt.Sprintf("skillvisa cannot tell which skill would load, so it refuses: %s %s.", skill.Path, skill.Problems[0].Message))
	}
	return escape.Line(fmt.Sprintf("skillvisa denied %s. %s", subject(result), listed(Denials(&result.Decision))))
}

// question is what the user is asked. A yes covers every denial of the step, so it names them.
func question(results []*decision.Result) string {
	var denials []string
	for _, result := range results {
		if !result.Decision.Allow {
			denials = append(denials, denialReason(result))
		}
	}
	return firstFew(denials) + " Allow it this once?"
}

// remedy is for the user alone. Policy words each part so that it works under the settings in force.
func remedy(result *decision.Result) string {
	return escape.Line(strings.TrimSpace(remedies(Denials(&result.Decision)) + " For the evidence: " + explanation(result)))
}

func warning(result *decision.Result) string {
	findings := slices.DeleteFunc(slices.Clone(result.Decision.Findings), func(f decision.Finding) bool { return f.Waived })
	return escape.Line(fmt.Sprintf("skillvisa warns of %s. %s See: %s", subject(result), listed(findings), explanation(result)))
}

func subject(result *decision.Result) string {
	switch skill := result.Skill; {
	case skill == nil:
		return "a change to its own settings"
	case skill.Path == "":
		return fmt.Sprintf("the skill %q", shorten(skill.ID, maxMessageLength))
	default:
		return fmt.Sprintf("the skill %q at %s", shorten(skill.ID, maxMessageLength), skill.Path)
	}
}

func listed(findings []decision.Finding) string {
	var texts []string
	for _, finding := range findings {
		texts = append(texts, fmt.Sprintf("[%s] %s.", finding.Rule, strings.TrimSuffix(shorten(finding.Message, maxMessageLength), ".")))
	}
	return firstFew(texts)
}

func remedies(findings []decision.Finding) string {
	var texts []string
	for _, finding := range findings {
		if text := shorten(finding.Remedy, maxErrorLength); !slices.Contains(texts, text) && len(texts) < maxFindings {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, " ")
}

func firstFew(texts []string) string {
	if more := len(texts) - maxFindings; more > 0 {
		texts = append(texts[:maxFindings:maxFindings], fmt.Sprintf("And %d more.", more))
	}
	return strings.Join(texts, " ")
}

// explanation is the command that shows all about a result.
func explanation(result *decision.Result) string {
	if findings := result.Decision.Findings; (result.Skill == nil || result.Skill.Path == "") && len(findings) > 0 {
		return "skillvisa explain " + findings[0].Rule
	}
	return escape.Line("skillvisa explain " + escape.ShellWord(result.Skill.Path))
}

// Denials returns the findings that caused a denial.
func Denials(d *decision.Decision) (denials []decision.Finding) {
	for _, finding := range d.Findings {
		if finding.Level == decision.Deny && !finding.Waived {
			denials = append(denials, finding)
		}
	}
	return denials
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
