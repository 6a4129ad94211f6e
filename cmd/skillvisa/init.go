package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/manage/review"
	"github.com/skillvisa/skillvisa/internal/manage/setup"
	"github.com/skillvisa/skillvisa/lock"
	"github.com/skillvisa/skillvisa/policy"
)

func initCommand(a *app) *cobra.Command {
	var guide setup.Guide
	var baseline bool
	cmd := &cobra.Command{
		Use:     "init",
		GroupID: groupEnforce,
		Short:   "Set up the gate: what to trust, a baseline, and the hooks",
		Long: `Show what is on this machine, ask which sources to trust, whether to accept the rest as a baseline
and which hooks to install, and end with doctor. A flag answers its question. Nothing changes without an answer.`,
		Example: `  skillvisa init
  skillvisa init --trust 'github.com/acme/*' --baseline --hook all`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(a.formats)+len(a.outputs) > 0 {
				return usageError(cmd, fmt.Errorf("%s writes only for people; use doctor for JSON", cmd.Name()))
			}
			for _, name := range guide.Hooks {
				if choices := append(hook.Harnesses(), setup.All, setup.None); !slices.Contains(choices, name) {
					return fmt.Errorf("there is no hook for %q; choose one of %s", name, strings.Join(choices, ", "))
				}
			}
			c, err := a.config()
			if err != nil {
				return err
			}
			if guide.Machine, err = c.Machine(""); err != nil {
				return err
			}
			if cmd.Flags().Changed("baseline") {
				guide.Baseline = &baseline
			}
			if person := a.person(); person != nil {
				guide.Agrees = person.Agrees
			}
			ctx, hooks := cmd.Context(), &hookChange{app: a}
			a.options.Entrance = "approve"
			_, guide.Barred = c.WritableLayer()
			guide.Say, guide.Open = a.printer(a.stdout).Line, a.gate
			guide.AddTrust = func(entries []string) error {
				return a.changeTrust(ctx, entries, config.TrustedSource{}, "Trusted %s in %s.", (*config.Config).Trust)
			}
			guide.AddBaseline = func(gate *policy.Gate, subjects []review.Subject) error {
				return a.record(ctx, gate, subjects, reviewFlags{reason: "Present at set-up", kind: lock.ApprovalBaseline})
			}
			guide.AddHook = func(name string) error { return hooks.install(ctx, hooks.target(name)) }
			if err := guide.Run(ctx); err != nil {
				return err
			}
			return doctorCommand(a).RunE(cmd, nil)
		},
	}
	cmd.Flags().StringArrayVar(&guide.Trust, "trust", nil, "trust the `SOURCE` or folder, all that were found, or none (repeats)")
	cmd.Flags().BoolVar(&baseline, "baseline", false, "accept what is left as it is today, unread; --baseline=false declines")
	cmd.Flags().StringSliceVar(&guide.Hooks, "hook", nil, "install the hook of `HARNESS`, of all that were found, or none (repeats)")
	return cmd
}
