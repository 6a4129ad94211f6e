package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/enforce/switches"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

// enforceOutcome is what enforce prints as JSON.
type enforceOutcome struct {
	DryRun  bool              `json:"dry_run"`
	Changes []switches.Change `json:"changes"`
}

func enforceCommand(a *app) *cobra.Command {
	var target switches.Target
	var restore bool
	cmd := &cobra.Command{
		Use:     "enforce",
		GroupID: groupEnforce,
		Short:   "Switch denied plugins off, and hide denied skills",
		Long: `Switch denied plugins off and hide denied skills in each harness's own settings, and put back
what was changed for those that now pass. It takes effect when the harness next starts.

It exits 1 if a denied plugin stays on, and 2 if a settings file cannot be changed.`,
		Example: `  skillvisa enforce --dry-run
  skillvisa enforce --harness claude
  skillvisa enforce --restore`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.checkFormats(); err != nil {
				return err
			}
			harnesses := switches.Harnesses()
			if !target.Managed {
				harnesses = switches.Present(a.where)
			}
			if only := a.options.Harness; only != "" {
				if harnesses = []*harness.Harness{harness.Named(only)}; harnesses[0].Switches == nil {
					return fmt.Errorf("%s has no setting that switches a skill off", only)
				}
			}
			target.Where = a.where
			changes, err := a.enforce(cmd.Context(), target, harnesses, restore)
			outcome := &enforceOutcome{target.DryRun, changes}
			return cmp.Or(a.show(outcome, func(p *terminal.Printer) {
				if printChanges(p, changes, target.DryRun); len(changes) == 0 && err == nil {
					p.Line("There is nothing to switch off or to put back.")
				}
			}), err, failures(changes), deniedIf(slices.ContainsFunc(changes, switches.Change.StaysOn)))
		},
	}
	cmd.Flags().BoolVar(&target.DryRun, "dry-run", false, "show the changes and write nothing")
	cmd.Flags().BoolVar(&target.Managed, "managed", false, "use the administrator's settings, which hold for every user")
	cmd.Flags().BoolVar(&restore, "restore", false, "put back all that was changed, whatever policy says")
	return cmd
}

// enforce goes on to the other harnesses when one fails.
func (a *app) enforce(ctx context.Context, target switches.Target, harnesses []*harness.Harness, restore bool) (all []switches.Change, err error) {
	change := func(t switches.Target) ([]switches.Change, error) { return t.Restore(ctx) }
	if !restore {
		gate, err := a.gate()
		if err != nil {
			return nil, err
		}
		subjects, notices, err := gate.Auditor().Audit(ctx)
		if err != nil {
			return nil, err
		}
		a.notice(notices...)
		change = func(t switches.Target) ([]switches.Change, error) { return t.Enforce(ctx, gate, subjects) }
	}
	for _, target.Harness = range harnesses {
		changes, failure := change(target)
		all, err = append(all, changes...), errors.Join(err, failure)
	}
	return all, needsAdministrator(err, target.Managed)
}

func failures(changes []switches.Change) error {
	var reasons []string
	for _, change := range changes {
		if change.Action == switches.Failed && !slices.Contains(reasons, change.Reason) {
			reasons = append(reasons, change.Reason)
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	return errors.New(strings.Join(reasons, "\n"))
}

func printChanges(p *terminal.Printer, changes []switches.Change, dryRun bool) {
	words := map[switches.Action]string{
		switches.SwitchedOff: "switched off", switches.Off: "already off", switches.Restored: "put back", switches.LeftOn: "left on", switches.Failed: "failed",
	}
	if dryRun {
		words[switches.SwitchedOff], words[switches.Restored] = "would be switched off", "would be put back"
	}
	var rows [][]string
	for _, c := range changes {
		rows = append(rows, []string{c.Harness, c.Kind, c.ID, words[c.Action], p.Path(c.File), strings.Join(c.Rules, ", ")})
	}
	if len(rows) > 0 {
		p.Table([]string{"HARNESS", "KIND", "ID", "STATE", "SETTINGS", "DENIED BY"}, rows)
	}
	for _, c := range changes {
		if c.Action == switches.LeftOn {
			p.Line("The %s %s stays on in %s: %s.", c.Kind, c.ID, c.Harness, c.Reason)
		}
	}
}
