package terminal

import (
	"time"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Machine prints what an audit of the whole machine adds to a report, and nothing for another audit.
func (p *Printer) Machine(report *decision.Report) {
	health := report.Health
	if health == nil {
		return
	}
	p.Line("")
	p.Line("Covered the roots of %s and %s. The sandbox level is %s.", health.User, prose.Count(len(report.Projects), "project"), health.Sandbox)
	if bundle := health.Bundle; bundle != nil && bundle.PulledAt.IsZero() {
		p.Line("Policy bundle %d is in force, with no pull on record.", bundle.Revision)
	} else if bundle != nil {
		p.Line("Policy bundle %d is in force, last pulled at %s UTC.", bundle.Revision, bundle.PulledAt.UTC().Format(time.DateTime))
	}
	var rows [][]string
	for _, hook := range health.Hooks {
		rows = append(rows, []string{hook.State, hook.Harness, hook.Detail})
	}
	if len(rows) > 0 {
		p.Line("")
		p.Table([]string{"HOOK", "HARNESS", "DETAIL"}, rows)
	}
}
