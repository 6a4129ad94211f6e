package main

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/enforce/hookinstall"
	"github.com/skillvisa/skillvisa/internal/enforce/switches"
)

func execCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "exec -- HARNESS [ARG...]",
		GroupID: groupEnforce,
		Short:   "Start a harness once nothing denied can start with it",
		Long: `Do what enforce does, judge the folders, plugins and agents that the arguments name, and then become the harness.

It exits 3 without starting the harness if a denied plugin would stay on, or if an argument or a setting would skip the hook.
HARNESS is a command or a path. If its name is not the harness's own, add --harness.`,
		Example: `  skillvisa exec -- claude
  skillvisa exec -- claude --plugin-dir ../kit
  alias codex='skillvisa exec -- codex'`,
		Annotations: declines(),
		Args:        cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, argv []string) error {
			name := filepath.Base(argv[0])
			h := harness.Named(cmp.Or(a.options.Harness, strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name)))))
			if h.Switches == nil {
				var names []string
				for _, h := range switches.Harnesses() {
					names = append(names, h.Name)
				}
				return fmt.Errorf("exec cannot start %q; it starts %s, and --harness says which of them a command is", h.Name, strings.Join(names, ", "))
			}
			program, err := exec.LookPath(argv[0])
			if err == nil {
				err = a.prepareLaunch(cmd.Context(), h, argv[1:])
			}
			if err != nil {
				return err
			}
			return become(program, argv)
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// prepareLaunch returns an error if the harness must not start.
func (a *app) prepareLaunch(ctx context.Context, h *harness.Harness, args []string) (err error) {
	start := switches.Start{Target: switches.Target{Where: a.where, Harness: h}, Launch: h.Switches.Launch(a.where, args)}
	if start.Dir != "" {
		if start.Where, err = workdir.Find(a.where.Abs(start.Dir)); err != nil {
			return err
		}
	}
	a.options.Harness, a.options.Dir, a.options.Arguments = h.Name, start.Where.Dir, args
	start.Options = a.options
	gate, err := a.gate()
	if err != nil {
		return err
	}
	var disabled []string
	if start.Hooked, disabled, err = hookinstall.InForce(ctx, start.Where, h); err != nil {
		return err
	}
	changes, objections, denied, err := start.Prepare(ctx, gate)
	if err != nil {
		return err
	}
	printChanges(a.printer(a.stderr), slices.DeleteFunc(changes, func(c switches.Change) bool {
		return c.Action == switches.Off || c.Action == switches.LeftOn
	}), false)
	objections = slices.Concat(start.Objections, disabled, objections)
	if len(objections) == 0 || !denied && gate.Policy().Mode == "observe" {
		a.notice(objections...)
		return nil
	}
	return fmt.Errorf("%s was not started:\n  %s", h.Name, strings.Join(objections, "\n  "))
}
