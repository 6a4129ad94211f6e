package verify

import (
	"context"
	"fmt"

	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/internal/repo"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
	"github.com/skillvisa/skillvisa/internal/repo/render"
)

// Report is what came of running a repository's commands.
type Report struct {
	Passed   int `json:"passed"`
	Failed   int `json:"failed"`
	Declined int `json:"declined"`
	Skipped  int `json:"skipped"`
	// PassRate is the share of the commands that passed, among those that passed or failed.
	PassRate float64    `json:"pass_rate"`
	Results  []*Outcome `json:"results"`
}

// RunAll runs each component's resolved commands, installs first, and stops at an interruption.
func (v *Verifier) RunAll(ctx context.Context, r *repo.Repository, within repo.Query, times int) (*Report, error) {
	resolutions, err := r.ChooseAll(within)
	if err != nil {
		return nil, err
	}
	report := &Report{}
	counts := map[string]*int{Passed: &report.Passed, Failed: &report.Failed, Declined: &report.Declined, Skipped: &report.Skipped}
	for _, resolution := range resolutions {
		query := resolution.Query
		outcome := &Outcome{Capability: query.Capability, Component: query.Component, Command: resolution.Command, Status: Skipped}
		if outcome.Reason = v.whySkipped(resolution, within); outcome.Reason == "" {
			outcome = v.Run(ctx, r, query, times)
		}
		report.Results = append(report.Results, outcome)
		*counts[outcome.Status]++
		if outcome.interrupted() {
			break
		}
	}
	if ran := report.Passed + report.Failed; ran > 0 {
		report.PassRate = float64(report.Passed) / float64(ran)
	}
	return report, nil
}

// whySkipped leaves out what the operator did not ask for. Policy still judges all that is left in.
func (v *Verifier) whySkipped(resolution *repo.Resolution, within repo.Query) string {
	switch {
	case resolution.Status != repo.Resolved:
		return "it is " + resolution.Status
	case within.Component == "" && repo.Auxiliary(resolution.Component):
		return "it runs only with --component"
	case resolution.Capability == discover.Install && !v.Launch.AllowInstall && !v.prompts():
		return "it needs --allow-install"
	case resolution.Command.Environment == discover.CI && within.Environment == "" && !v.Launch.AllowCIContext:
		return "it needs --allow-ci-context"
	}
	return ""
}

// Print writes a row for each command, and the totals.
func (r *Report) Print(p *terminal.Printer) {
	var rows [][]string
	for _, outcome := range r.Results {
		command, environment, rate, took := "-", "", "-", "-"
		if outcome.Command != nil {
			command, environment = render.Vector(outcome.Command), outcome.Command.Environment
		}
		if len(outcome.Runs) > 0 {
			rate, took = fmt.Sprintf("%d/%d", outcome.passCount(), len(outcome.Runs)), outcome.meanTime().String()
		}
		rows = append(rows, []string{render.Label(outcome.Capability, outcome.Component, environment), command, outcome.Status, rate, took})
	}
	p.Table([]string{"Capability", "Command", "Result", "Passed", "Mean time"}, rows)
	for i, outcome := range r.Results {
		if outcome.Status != Passed {
			p.Line("%s %s: %s", rows[i][0], outcome.Status, outcome.Reason)
		}
	}
	totals := fmt.Sprintf("%d passed, %d failed, %d declined, %d skipped", r.Passed, r.Failed, r.Declined, r.Skipped)
	if r.Passed+r.Failed == 0 {
		p.Line("Nothing ran: %s", totals)
	} else {
		p.Line("Pass rate %.0f%%: %s", 100*r.PassRate, totals)
	}
}
