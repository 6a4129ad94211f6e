package policy

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/version"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Audit judges every skill at or below the paths, or in every root if there are none.
func (g *Gate) Audit(ctx context.Context, paths ...string) (*decision.Report, error) {
	skills, notices, err := g.auditor.Audit(ctx, paths...)
	if err != nil {
		return nil, err
	}
	request := g.complete(decision.Request{Action: decision.ActionAudit})
	results, err := g.decideEach(ctx, skills, func(int) decision.Request { return request })
	if err != nil {
		return nil, err
	}
	report := &decision.Report{
		Schema: decision.ReportSchema, Host: request.Host, Time: request.Time.Truncate(time.Second), Version: version.String(),
		Project: g.config.Project, Policy: g.Policy(), Notices: append(g.Notices(), notices...), Results: results,
	}
	for i := range results {
		report.Summary.Add(&results[i].Decision)
	}
	report.Notices = append(report.Notices, waiverNotices(report)...)
	return report, nil
}

func waiverNotices(report *decision.Report) []string {
	used := map[decision.Waiver]bool{}
	for _, result := range report.Results {
		for _, finding := range result.Decision.Findings {
			if finding.Waiver != nil {
				used[*finding.Waiver] = true
			}
		}
	}
	var notices []string
	for _, waiver := range report.Policy.Waivers {
		note := func(what string) {
			notices = append(notices, fmt.Sprintf("the waiver of %s for %s (owner: %s) %s", waiver.Rule, waiver.Skill, waiver.Owner, what))
		}
		if waiver.DaysLeft(report.Time) < 0 {
			note("expired on " + waiver.Expires + " and waives nothing; renew or remove it")
			continue
		}
		if waiver.DaysLeft(report.Time) <= decision.ExpiringDays {
			note("expires soon, on " + waiver.Expires)
		}
		// A rule that only judges runs has no findings in an audit.
		audited := slices.ContainsFunc(report.Policy.Rules, func(rule decision.Rule) bool {
			return rule.ID == waiver.Rule && rule.Judges(decision.ActionAudit)
		})
		if audited && !used[waiver] {
			note("is unused: it matches nothing in this audit")
		}
	}
	return notices
}
