package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/internal/output/report"
)

// tableEntries is how many of the newest entries a table shows unless --last says otherwise.
const tableEntries = 50

func logShowCommand(a *app) *cobra.Command {
	var filter decisionlog.Filter
	var since, until string
	var last uint
	cmd := &cobra.Command{
		Use:   "show [DIR]",
		Short: "List logged decisions, oldest first",
		Long:  "List logged decisions, oldest first. Formats: table, jsonl (the lines as logged), json, ocsf (one event a line, for a SIEM).",
		Example: `  skillvisa log show --verdict deny --since 7d
  skillvisa log show --skill 'finance/*' --harness claude
  skillvisa log show --waived --since 2026-10-01 --until 2026-12-31 --format jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			filter.Harness, filter.Path = a.options.Harness, workdir.Real(a.where.Abs(filter.Skill))
			if err := errors.Join(filter.SetPeriod(since, until, time.Now()), filter.Validate()); err != nil {
				return err
			}
			targets, err := a.targets("table", "jsonl", "json", "ocsf")
			if err != nil {
				return err
			}
			log, err := a.openLog(args)
			if err != nil {
				return err
			}
			if err := log.CheckEvent(filter.Event); err != nil {
				return err
			}
			return a.writeAll(targets, func(w io.Writer, format string) error {
				view := logView{app: a, log: log, filter: filter, last: int(last), format: format}
				if format == "table" && !cmd.Flags().Changed("last") {
					view.last = tableEntries
				}
				return view.write(w)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&filter.Skill, "skill", "", "only this `SKILL`: an id, a pattern, a path or the start of a digest")
	flags.StringVar(&filter.Rule, "rule", "", "only with a finding of this `RULE`, or of a pattern")
	flags.StringVar(&filter.Verdict, "verdict", "", "only this `VERDICT`: allow, warn or deny")
	flags.StringVar(&filter.Event, "event", "", "only from this `COMMAND`, such as check, hook, install, approve or run")
	flags.StringVar(&filter.User, "user", "", "only by the user `NAME`")
	flags.BoolVar(&filter.Waived, "waived", false, "only decisions that relied on a waiver")
	flags.BoolVar(&filter.Observed, "observed", false, "only decisions that would deny outside observe mode")
	flags.StringVar(&since, "since", "", "from this `TIME`: a date in UTC, an RFC 3339 time, or an age such as 7d or 12h")
	flags.StringVar(&until, "until", "", "up to this `TIME`; a date includes its whole day")
	flags.UintVar(&last, "last", 0, "only the newest `N` that match; 0 is all (default: 50 in a table, else all)")
	return cmd
}

type logView struct {
	*app
	log    decisionlog.Log
	filter decisionlog.Filter
	last   int
	format string
}

// each visits the lines to show, and remarks on those that it leaves out.
func (v logView) each(visit func(decisionlog.Line) error) error {
	matched, err := v.log.Select(v.filter, v.last, visit, func(line decisionlog.Line) {
		v.notice(fmt.Sprintf("%s:%d is not a log entry; run skillvisa log verify", line.File, line.Number))
	})
	if err == nil && matched == 0 {
		v.notice("no matching decision is logged in " + v.log.Dir)
	} else if v.last > 0 && matched > v.last && v.format == "table" {
		v.notice(fmt.Sprintf("these are the newest %d of %d; --last 0 shows all", v.last, matched))
	}
	return err
}

func (v logView) write(w io.Writer) error {
	if v.format == "table" {
		return v.table(w)
	}
	if v.format == "ocsf" {
		return v.each(func(line decisionlog.Line) error { return encodeJSON(w, line.OCSF(), "") })
	}
	before, between, after := "", "\n", "\n"
	if v.format == "json" {
		before, between, after = "[\n", ",\n", "\n]\n"
	}
	lines := 0
	err := v.each(func(line decisionlog.Line) error {
		// A line that this program wrote is unchanged by this; an edited one may hold anything.
		_, err := fmt.Fprintf(w, "%s%s", before, escape.JSON(line.Text))
		before, lines = between, lines+1
		return err
	})
	if lines == 0 {
		after = map[string]string{"json": "[]\n"}[v.format]
	}
	if err == nil {
		_, err = io.WriteString(w, after)
	}
	return err
}

func (v logView) table(w io.Writer) error {
	var rows [][]string
	err := v.each(func(line decisionlog.Line) error {
		entry := line.Entry
		subject, digest := "", ""
		if skill := entry.Input.Skill; skill != nil {
			subject, digest = skill.ID, prose.ShortDigest(skill.Digest)
		} else if command := entry.Input.Command; command != nil {
			subject = strings.TrimSpace(command.Component + " " + command.Capability)
		}
		detail := entry.Result.Note
		if len(entry.Result.Findings) > 0 {
			detail = report.Copy{Decision: &entry.Result.Decision}.Objections()
		}
		event := strings.TrimSpace(entry.Labels.Event + " " + entry.Input.Request.Harness)
		rows = append(rows, []string{entry.Result.Verdict(), entry.Timestamp.UTC().Format(time.DateTime), event, entry.RequestedBy, subject, digest, detail})
		return nil
	})
	p := v.printer(w)
	if len(rows) > 0 {
		p.Table([]string{"VERDICT", "TIME (UTC)", "EVENT", "USER", "SUBJECT", "DIGEST", "DETAIL"}, rows)
	}
	return cmp.Or(err, p.Err())
}
