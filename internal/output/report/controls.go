package report

import (
	"cmp"
	"slices"
)

// Framework is one edition of a catalogue of controls.
type Framework struct {
	Name     string
	Controls []*Control
}

// Control is a control and the rules whose METADATA offers them as evidence for it.
type Control struct {
	ID, Title string
	// Limit says what an audit cannot show about the control.
	Limit string
	Rules []*RuleTally
}

// Outcome is the worst among the rules that judged something.
func (c *Control) Outcome() Outcome {
	var outcomes []Outcome
	for _, rule := range c.Rules {
		if outcome := rule.Outcome(); outcome != NotAssessed {
			outcomes = append(outcomes, outcome)
		}
	}
	if len(outcomes) == 0 {
		return NotAssessed
	}
	return slices.Min(outcomes)
}

// Partial reports whether an assessed control has a rule that left some skill unjudged.
func (c *Control) Partial() bool {
	return c.Outcome() != NotAssessed && slices.ContainsFunc(c.Rules, func(rule *RuleTally) bool { return rule.NotAssessed > 0 })
}

// Matrix places the rules under their controls. Ids in no known framework form one of their own.
func Matrix(rules []*RuleTally) []Framework {
	frameworks := knownFrameworks()
	byID := map[string]*Control{}
	for _, framework := range frameworks {
		for _, control := range framework.Controls {
			byID[control.ID] = control
		}
	}
	other := Framework{Name: "Other controls named by rules"}
	for _, rule := range rules {
		for _, id := range distinct(slices.Clone(rule.Controls)) {
			if byID[id] == nil {
				byID[id] = &Control{ID: id}
				other.Controls = append(other.Controls, byID[id])
			}
			byID[id].Rules = append(byID[id].Rules, rule)
		}
	}
	if len(other.Controls) == 0 {
		return frameworks
	}
	slices.SortFunc(other.Controls, func(a, b *Control) int { return cmp.Compare(a.ID, b.ID) })
	return append(frameworks, other)
}

func knownFrameworks() []Framework {
	const (
		atLaunch = "Applied by skillvisa run, which an audit does not observe."
		inLog    = "The evidence is the decision log."
	)
	return []Framework{
		{"OWASP Agentic Skills Top 10 (2026)", []*Control{
			{ID: "AST01", Title: "Malicious Skills", Limit: "Origin and hidden text are checked; intent is not."},
			{ID: "AST02", Title: "Supply Chain Compromise"},
			{ID: "AST03", Title: "Over-Privileged Skills"},
			{ID: "AST04", Title: "Insecure Metadata"},
			{ID: "AST05", Title: "Untrusted External Instructions", Limit: "What a skill fetches later is not seen."},
			{ID: "AST06", Title: "Weak Isolation", Limit: atLaunch},
			{ID: "AST07", Title: "Update Drift"},
			{ID: "AST08", Title: "Poor Scanning", Limit: "Code is read, never run."},
			{ID: "AST09", Title: "No Governance", Limit: "See also the inventory, the waivers and the decision log."},
			{ID: "AST10", Title: "Cross-Platform Reuse", Limit: "Only known harnesses are searched."},
		}},
		{"NIST SP 800-53 Rev. 5", []*Control{
			{ID: "AC-6", Title: "Least Privilege"},
			{ID: "AU-2", Title: "Event Logging", Limit: inLog},
			{ID: "AU-3", Title: "Content of Audit Records", Limit: inLog},
			{ID: "AU-9", Title: "Protection of Audit Information", Limit: inLog},
			{ID: "CA-5", Title: "Plan of Action and Milestones", Limit: "See the waivers."},
			{ID: "CM-2", Title: "Baseline Configuration"},
			{ID: "CM-3", Title: "Configuration Change Control"},
			{ID: "CM-7(5)", Title: "Authorized Software, Allow-by-exception", Limit: "An audit blocks nothing; hooks and run do."},
			{ID: "CM-8", Title: "System Component Inventory", Limit: "See the inventory."},
			{ID: "CM-11", Title: "User-installed Software"},
			{ID: "CM-14", Title: "Signed Components"},
			{ID: "SC-7(5)", Title: "Deny by Default, Allow by Exception", Limit: atLaunch},
			{ID: "SC-39", Title: "Process Isolation", Limit: atLaunch},
			{ID: "SI-7", Title: "Software, Firmware, and Information Integrity"},
			{ID: "SI-7(15)", Title: "Code Authentication"},
			{ID: "SR-4", Title: "Provenance"},
			{ID: "SR-4(3)", Title: "Validate as Genuine and Not Altered"},
			{ID: "SR-11", Title: "Component Authenticity"},
		}},
		// SSDF tasks have no titles, so these are summaries.
		{"NIST SSDF (SP 800-218 v1.1)", []*Control{
			{ID: "PO.3.3", Title: "Tools leave records", Limit: inLog},
			{ID: "PO.4.1", Title: "Criteria for security checks"},
			{ID: "PO.5.2", Title: "Hardened development endpoints"},
			{ID: "PS.2.1", Title: "Integrity can be verified"},
			{ID: "PS.3.2", Title: "Provenance of components"},
			{ID: "PW.4.1", Title: "Well-secured third-party components"},
			{ID: "PW.4.4", Title: "Components keep meeting requirements"},
		}},
	}
}

// Skills counts those that give the control its outcome. It is 0 unless that is Failed, Warned or Waived.
func (c *Control) Skills() int {
	skills, outcome := map[*Skill]bool{}, c.Outcome()
	for _, rule := range c.Rules {
		for _, hit := range map[Outcome][]Hit{Failed: rule.Failed, Warned: rule.Warned, Waived: rule.Waived}[outcome] {
			skills[hit.Skill] = true
		}
	}
	return len(skills)
}
