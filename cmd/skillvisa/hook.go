package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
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
	var layers []string
	var probe bool
	cmd := &cobra.Command{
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
				Harness: harness, Dir: a.where.Dir, Getenv: os.Getenv, Parent: hook.Parent(harness), StateDir: config.StateFolder(a.where),
				Confiner: a.confiner(probe),
				Check: func(ctx context.Context, step policy.Step) ([]*decision.Result, error) {
					if startErr != nil {
						return nil, startErr
					}
					step.Layers, step.DryRun = layers, probe
					return policy.CheckStep(ctx, a.options, step)
				},
				Denied: func(ctx context.Context, step policy.Step) []string {
					step.Layers = layers
					return policy.DeniedNames(ctx, a.options, step)
				},
				Failed: func(session, name string, cause error) {
					if options := a.options; !probe {
						options.Session = session
						policy.RecordFailure(options, name, cause)
					}
				},
				Subcommand: func(arguments []string) string {
					found, _, _ := cmd.Root().Find(arguments)
					_, name, _ := strings.Cut(found.CommandPath(), " ")
					return name
				},
			}
			// One pattern can name thousands of skills, and judging them makes little but garbage.
			collectGarbageAt(400)
			// Doctor's probe must change no settings.
			if !probe && startErr == nil {
				h.Open = func(step policy.Step) (*policy.Gate, error) {
					step.Layers = layers
					return policy.OpenStep(a.options, step)
				}
			}
			if code := h.Answer(ctx, a.stdin, a.stdout, a.stderr); code != 0 {
				return exit(code, nil)
			}
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&layers, "require-layer", nil, "refuse every skill while the layer in `DIR` cannot be seen (repeats)")
	cmd.Flags().BoolVar(&probe, "probe", false, "answer without logging, as doctor asks")
	return cmd
}
