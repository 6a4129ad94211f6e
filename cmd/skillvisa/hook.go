package main

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/version"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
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
			a.options.Entrance, a.options.Harness = "hook", harness
			h := hook.Hook{
				Harness: harness,
				Dir:     a.where.Dir,
				Getenv:  os.Getenv,
				Open: func(dir string) (hook.Workspace, error) {
					if startErr != nil {
						return nil, startErr
					}
					return a.workspace(dir)
				},
				Failed: a.logHookFailure,
			}
			if code := h.Answer(ctx, a.stdin, a.stdout, a.stderr); code != 0 {
				return exit(code, nil)
			}
			return nil
		},
	}
}

// logHookFailure needs no gate, since policy that does not load is the usual cause. Without settings it has no log to write to.
func (a *app) logHookFailure(name string, cause error) {
	c, err := a.config()
	if err != nil || c.Log.Mode == config.LogOff {
		return
	}
	request := decision.Request{Action: decision.ActionLoad, Time: time.Now().UTC(), Harness: a.options.Harness}
	input := decision.Input{Skill: &facts.Skill{ID: name}, Request: request}
	decisions, err := c.DecisionLog()
	if err == nil {
		err = decisions.Append(decisionlog.NewEntry(a.options.Entrance, version.String(), input, decision.Decision{}, cause.Error()))
	}
	if err != nil {
		a.notice("this refusal is not logged: " + err.Error())
	}
}
