package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/manage/quarantine"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy"
)

type quarantineReport struct {
	Schema  string               `json:"schema"`
	Entries []*quarantine.Record `json:"entries"`
	Left    []quarantine.Left    `json:"left"`
}

func (a *app) quarantine() (quarantine.Quarantine, error) {
	if config.StateFolder(a.where) == "" {
		return "", errors.New("there is no home folder to keep the quarantine in; set XDG_STATE_HOME")
	}
	return quarantine.Quarantine(filepath.Join(config.StateFolder(a.where), "quarantine")), nil
}

func (a *app) logEntry(event string, r *quarantine.Record) error {
	return policy.RecordChange(a.options, event, &facts.Skill{ID: r.ID, Path: r.Path, Digest: r.Digest}, "quarantine "+r.Name+": "+r.Reason)
}

// removeRevoked audits the whole machine, where a project's own revocations do not reach the user's skills.
func (a *app) removeRevoked(ctx context.Context, q quarantine.Quarantine) error {
	var here []string
	if a.where.Project != "" {
		here = []string{a.where.Project}
	}
	audited, err := policy.AuditMachine(ctx, a.options, here...)
	if err != nil {
		return err
	}
	results, err := quarantine.Confirm(ctx, a.options, audited)
	if err != nil {
		return err
	}
	machine, err := a.machine()
	if err != nil {
		return err
	}
	report := &quarantineReport{}
	records, left := quarantine.Plan(machine, results, time.Now())
	for _, record := range records {
		failure := q.Put(record)
		if failure == nil {
			report.Entries, failure = append(report.Entries, record), a.logEntry("remove", record)
		}
		err = errors.Join(err, failure)
	}
	report.Left = left
	return cmp.Or(a.showQuarantine(report, "Moved %d into quarantine. skillvisa remove --restore ENTRY puts one back."), err, deniedIf(len(left) > 0))
}

func (a *app) restore(q quarantine.Quarantine, names []string) error {
	records, err := q.Select(names)
	if err != nil {
		return err
	}
	report := &quarantineReport{}
	for _, record := range records {
		failure := q.Restore(record, func() error { return a.logEntry("restore", record) })
		if err = errors.Join(err, failure); failure == nil {
			report.Entries = append(report.Entries, record)
		}
	}
	return cmp.Or(a.showQuarantine(report, "Restored %d. What is still revoked stays denied."), err)
}

// showQuarantine ends its table with summary, which takes the count.
func (a *app) showQuarantine(report *quarantineReport, summary string) error {
	report.Schema = "skillvisa.quarantine/v1"
	return a.show(report, func(p *terminal.Printer) {
		var rows [][]string
		for _, r := range report.Entries {
			if r.Moved {
				rows = append(rows, []string{r.Name, r.ID, p.Path(r.Path), r.Reason})
			}
			for _, link := range r.Links {
				rows = append(rows, []string{r.Name, r.ID, p.Path(link.Path), "a link to it"})
			}
		}
		p.Section(rows, "ENTRY", "SKILL", "PATH", "WHY")
		for _, left := range report.Left {
			p.Line("%s is revoked, and stays at %s: %s.", left.ID, p.Path(left.Path), left.Why)
		}
		p.Line(summary, len(report.Entries))
	})
}
