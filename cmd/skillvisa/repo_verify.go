package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/internal/repo"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
	"github.com/skillvisa/skillvisa/internal/repo/render"
	"github.com/skillvisa/skillvisa/internal/repo/verify"
	"github.com/skillvisa/skillvisa/policy"
)

func addRepoVerifyFlags(cmd *cobra.Command, v *verify.Verifier) {
	flags := cmd.Flags()
	flags.BoolVarP(&v.Yes, "yes", "y", false, "approve without a prompt")
	flags.BoolVar(&v.Launch.AllowInstall, "allow-install", false, "with --yes, also approve an install")
	flags.BoolVar(&v.Launch.AllowCIContext, "allow-ci-context", false, "with --yes, also approve a command meant for a CI runner")
	flags.BoolVar(&v.Launch.Confined, "confine", false, "run in the sandbox, with only the declared effects")
	flags.StringSliceVar(&v.FlagEnv, "allow-env", nil, "also pass on the variable `NAME` (repeats)")
	flags.Var((*timeLimit)(&v.Timeout), "timeout", "end a command after a `DURATION`, such as 30s or 5m")
}

// repoConnect gives a verifier the gate, the settings and the streams.
// It returns the check to pass, once commands have run, before the output files are written.
func (a *app) repoConnect(v *verify.Verifier, gate *policy.Gate) (unmoved func() error, err error) {
	for _, name := range v.FlagEnv {
		if strings.Contains(name, "=") {
			return nil, fmt.Errorf("--allow-env %s takes a name alone; export the variable, then name it", withoutValue(name))
		}
	}
	targets, err := a.targets("table", "json")
	if err != nil {
		return nil, err
	}
	c, err := a.config()
	if err != nil {
		return nil, err
	}
	v.Gate, v.Environ, v.ConfiguredEnv = gate, os.Environ(), c.Commands.Env
	v.Banner, v.Stdout, v.Stderr = a.printer(a.stderr), a.stdout, a.stderr
	if slices.Contains(targets, target{format: "json"}) {
		v.Stdout = a.stderr
	}
	if terminal.Is(a.stdin) {
		v.Terminal = a.stdin
	}
	if !v.Launch.Confined {
		return pinFiles(followedTo), nil
	}
	var files []string
	for _, t := range targets {
		if file, err := filepath.Abs(t.file); err == nil && t.file != "" {
			files = append(files, file)
		}
	}
	v.Protect, err = gate.ProtectedPaths()
	return pinFiles(followedTo, files...), err
}

func repoVerifyCommand(a *app) *cobra.Command {
	var query repo.Query
	var v verify.Verifier
	cmd := &cobra.Command{
		Use:   "verify CAPABILITY",
		Short: "Gate the command for a capability, ask for approval, then run it",
		Long: `Have policy judge the command for a capability, show it for approval, then run it.
Without --confine this is not a sandbox: the command can do whatever you can.
Exits 3 if nothing started, 124 at a time-out, and otherwise with the command's own code.`,
		Example: `  skillvisa repo verify test.all
  skillvisa repo verify deps.install --yes --allow-install
  skillvisa repo verify lint --yes --confine --format json`,
		Args:        cobra.ExactArgs(1),
		ValidArgs:   discover.Capabilities(),
		Annotations: declines(),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, gate, err := a.gatedRepository()
			if err != nil {
				return err
			}
			unmoved, err := a.repoConnect(&v, gate)
			if err != nil {
				return err
			}
			query.Capability = args[0]
			outcome := v.Run(cmd.Context(), r, query, 1)
			if err = unmoved(); err == nil {
				err = a.show(outcome, func(*terminal.Printer) {})
			}
			if len(outcome.Runs) == 0 {
				return exit(exitDeclined, err)
			}
			if code := outcome.Runs[0].ExitCode; code != 0 || err == nil {
				return exit(code, err)
			}
			return exit(exitNoAnswer, err)
		},
	}
	addRepoQueryFlags(cmd, &query)
	addRepoVerifyFlags(cmd, &v)
	return cmd
}

func repoCheckCommand(a *app) *cobra.Command {
	var within repo.Query
	var v verify.Verifier
	var run bool
	var times int
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Fail if the lock has drifted or policy denies a command",
		Long: `Exit 1 if the lock has drifted from its evidence, or policy denies a command. Nothing is run.

With --verify, a check that passes goes on to run each resolved command as "repo verify" does, and
reports pass rates and times. The other flags are for that.`,
		Example: "  skillvisa repo check\n  skillvisa repo check --verify --yes --runs 3",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !run && slices.ContainsFunc([]string{"yes", "confine", "runs", "component", "environment"}, cmd.Flags().Changed) {
				return usageError(cmd, errors.New("these flags go with --verify"))
			}
			if times < 1 {
				return errors.New("--runs must be at least 1")
			}
			r, gate, err := a.gatedRepository()
			if err != nil {
				return err
			}
			var report struct {
				*repo.Check
				Verification *verify.Report `json:"verification,omitempty"`
			}
			if report.Check, err = r.Check(cmd.Context(), gate.Decide); err != nil {
				return err
			}
			if run && report.OK {
				unmoved, err := a.repoConnect(&v, gate)
				if err != nil {
					return err
				}
				v.Stdout = a.stderr // The report is the result.
				if report.Verification, err = v.RunAll(cmd.Context(), r, within, times); err != nil {
					return err
				}
				if err := unmoved(); err != nil {
					return err
				}
			}
			err = a.show(&report, func(p *terminal.Printer) {
				render.Check(p, report.Check)
				if report.Verification != nil {
					report.Verification.Print(p)
				}
			})
			switch verification := report.Verification; {
			case err != nil:
				return err
			case !report.OK || verification != nil && verification.Failed > 0:
				return exit(exitDenied, nil)
			case verification != nil && (verification.Declined > 0 || verification.Passed == 0):
				return exit(exitDeclined, nil)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&run, "verify", false, "also run each resolved command")
	cmd.Flags().IntVar(&times, "runs", 1, "run each command `N` times")
	addRepoQueryFlags(cmd, &within)
	addRepoVerifyFlags(cmd, &v)
	return cmd
}
