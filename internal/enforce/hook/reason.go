package hook

import (
	"fmt"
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
	skill := result.Skill
	if skill.Unsearched() {
		return escape.Line(fmt.Sprintf("skillvisa cannot tell which skill would load, so it refuses: %s %s.", skill.Path, skill.Problems[0].Message))
	}
	var reason strings.Builder
	fmt.Fprintf(&reason, "%s %q", DenialOpening, shorten(skill.ID, maxMessageLength))
	if skill.Path != "" {
		fmt.Fprintf(&reason, " at %s", skill.Path)
	}
	reason.WriteString(".")

	denials := Denials(&result.Decision)
	for _, finding := range denials[:min(len(denials), maxFindings)] {
		fmt.Fprintf(&reason, " [%s] %s.", finding.Rule, strings.TrimSuffix(shorten(finding.Message, maxMessageLength), "."))
	}
	if more := len(denials) - maxFindings; more > 0 {
		fmt.Fprintf(&reason, " And %d more.", more)
	}
	subject := escape.ShellWord(skill.Path)
	if skill.Path == "" && len(denials) > 0 {
		subject = denials[0].Rule
	}
	fmt.Fprintf(&reason, " Only the user may lift this, and can see how with: skillvisa explain %s", subject)
	return escape.Line(reason.String())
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

// question is what the user is asked. They are its reader, so it gives the remedy.
func question(result *decision.Result) string {
	text := fmt.Sprintf("skillvisa: load the skill %q at %s this once?", shorten(result.Skill.ID, maxMessageLength), result.Skill.Path)
	for _, finding := range Denials(&result.Decision) {
		text += fmt.Sprintf(" [%s] %s. %s", finding.Rule, shorten(finding.Message, maxMessageLength), finding.Remedy)
	}
	return escape.Line(text)
}
