package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func hookCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hook",
		GroupID: groupEnforce,
		Short:   "Put the gate before each skill that a harness loads",
		Long: `Put the gate before each skill that a harness loads.

"hook install HARNESS" has the harness run "hook HARNESS", which reads one event on standard
input and answers in that event's own form.`,
		Example: `  skillvisa hook install claude --dry-run
  skillvisa hook install claude
  skillvisa doctor`,
	}
	cmd.AddCommand(hookInstallCommand(a), hookUninstallCommand(a))
	for _, harness := range hook.Harnesses() {
		cmd.AddCommand(hookEventCommand(a, harness))
	}
	return cmd
}

func hookEventCommand(a *app, harness string) *cobra.Command {
	return &cobra.Command{
		Use:     harness,
		Short:   "Answer one event from " + harness,
		Long:    "Answer one event from " + harness + ". A denial exits 0 with the harness's own refusal; any failure refuses and exits 2.",
		Example: "  skillvisa hook " + harness + " < event.json",
		Args:    cobra.NoArgs,
		// A fault in the flags must be answered in the harness's form too.
		PersistentPreRun: func(*cobra.Command, []string) {},
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			startErr := a.start(cmd, nil)
			a.options.Harness = harness
			h := hook.Hook{
				Harness: harness,
				Dir:     a.where.Dir,
				Getenv:  os.Getenv,
				Check: func(ctx context.Context, step policy.Step) ([]*decision.Result, error) {
					if startErr != nil {
						return nil, startErr
					}
					return policy.CheckStep(ctx, a.options, step)
				},
				Failed: func(name string, cause error) { policy.RecordFailure(a.options, name, cause) },
			}
			if code := h.Answer(ctx, a.stdin, a.stdout, a.stderr); code != 0 {
				return exit(code, nil)
			}
			return nil
		},
	}
}
