package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/prose"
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
	}
	return all
}
