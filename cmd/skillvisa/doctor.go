package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/internal/enforce/hookinstall"
	"github.com/skillvisa/skillvisa/internal/enforce/launch"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy"
)

// diagnosis is one line of doctor's report. Status is ok, warn or fail.
type diagnosis struct {
	Status  string `json:"status"`
	Area    string `json:"area"`
	Message string `json:"message"`
}

func doctorCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		GroupID: groupInspect,
		Short:   "Report the state of configuration, hooks and sandbox",
		Long:    "Report the state of configuration, hooks and sandbox. It exits 1 if anything fails.",
		Example: "  skillvisa doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var all []diagnosis
			for _, examine := range []func(context.Context, *app) []diagnosis{examinePolicy, examineRoots, examineSandbox, examineHooks, examineLog, examineTrustedRoots} {
				all = append(all, examine(cmd.Context(), a)...)
			}
			for i := range all {
				all[i].Message = redact.Text(all[i].Message)
			}
			err := a.show(all, func(p *terminal.Printer) {
				var rows [][]string
				for _, d := range all {
					rows = append(rows, []string{d.Status, d.Area, d.Message})
				}
				p.Table([]string{"STATUS", "AREA", "FINDING"}, rows)
			})
			return cmp.Or(err, deniedIf(slices.ContainsFunc(all, func(d diagnosis) bool { return d.Status == "fail" })))
		},
	}
}

func examinePolicy(_ context.Context, a *app) []diagnosis {
	c, err := a.config()
	if err != nil {
		return []diagnosis{{"fail", "configuration", err.Error()}}
	}
	var all []diagnosis
	for _, layer := range c.Layers {
		state := "in force"
		if layer.IsEmpty() {
			state = "empty"
		} else if layer.Restricted != "" {
			state = "may only tighten"
		}
		all = append(all, diagnosis{"ok", "configuration", fmt.Sprintf("%s layer at %s: %s", layer.Name(), a.where.Short(layer.Dir), state)})
	}
	gate, err := policy.Open(a.options)
	if err != nil {
		return append(all, diagnosis{"fail", "policy", err.Error()})
	}
	for _, notice := range gate.Notices() {
		all = append(all, diagnosis{"warn", "configuration", notice})
	}
	described := gate.Policy()
	all = append(all, diagnosis{"ok", "policy", fmt.Sprintf("%s, profile %s, %s", prose.Count(len(described.Rules), "rule"), described.Profile, described.Digest)})
	if described.Mode == "observe" {
		all = append(all, diagnosis{"warn", "policy", "OBSERVE MODE: denials are reported and not enforced"})
	}
	return all
}

func examineRoots(_ context.Context, a *app) (all []diagnosis) {
	// Broken configuration has a line of its own.
	if machine, err := a.machine(); err == nil {
		_, unsearched := machine.SurveyedRoots()
		for _, err := range unsearched {
			all = append(all, diagnosis{"fail", "roots", err.Error()})
		}
		for _, notice := range machine.Notices() {
			all = append(all, diagnosis{"warn", "roots", notice})
		}
	}
	return all
}

// examineSandbox sets up a sandbox, as run would, and starts nothing in it.
func examineSandbox(context.Context, *app) []diagnosis {
	const area = "sandbox"
	applied := sandbox.Probe("")
	all := []diagnosis{{"ok", area, "level " + launch.DescribeLevel(applied)}}
	if applied.Level == sandbox.None {
		all = []diagnosis{{"warn", area, "level none: run declines to start unless given --allow-unenforced"}}
	}
	for _, reason := range applied.Fallbacks {
		all = append(all, diagnosis{"warn", area, reason})
	}
	if applied.Level == sandbox.Basic {
		for _, gap := range applied.Gaps {
			all = append(all, diagnosis{"warn", area, "possible gap " + gap.Name + ": " + gap.Text})
		}
	}
	return all
}

func examineHooks(ctx context.Context, a *app) (all []diagnosis) {
	inspector, err := hookinstall.NewInspector(a.where)
	if err != nil {
		return []diagnosis{{"fail", "hooks", err.Error()}}
	}
	for _, name := range hook.Harnesses() {
		if a.options.Harness != "" && a.options.Harness != name {
			continue
		}
		for _, status := range inspector.Inspect(ctx, harness.Named(name)) {
			report := func(level, message string) {
				all = append(all, diagnosis{level, "hooks", fmt.Sprintf("%s, %s: %s", name, a.where.Short(status.File), message)})
			}
			if len(status.Proven) > 0 && !status.Disabled {
				report("ok", "refused a throw-away denied skill on "+strings.Join(status.Proven, ", "))
			}
			for _, failure := range status.Failures {
				report("fail", failure)
			}
			for _, warning := range status.Warnings {
				report("warn", warning)
			}
		}
	}
	if len(all) == 0 {
		return []diagnosis{{"warn", "hooks", "none is installed, so agents load skills without asking; see skillvisa hook install --help"}}
	}
	return all
}
