package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/enforce/launch"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// run is one use of the run command.
type run struct {
	*app
	runFlags
	record *launch.Record
	// plan holds the lines that say what would start, and within which limits.
	plan []string
}

func runCommand(a *app) *cobra.Command {
	r := &run{app: a}
	cmd := &cobra.Command{
		Use:     "run SKILL [SCRIPT] [-- ARG...]",
		GroupID: groupEnforce,
		Short:   "Gate a skill, then launch its script inside the declared access",
		Long: `Gate a skill, then launch a private copy of its script in a sandbox. The script gets what the
skill declares, what configuration grants and what the --allow-* flags add, and nothing else.
SCRIPT is relative to the skill, and defaults to its declared entry.

It exits 3 if it declines to start, 124 at a time-out, and otherwise as the script does.`,
		Example: `  skillvisa run lint
  skillvisa run pdf scripts/extract.py --preset workspace -- report.pdf
  skillvisa run weather fetch.sh --allow-exec curl --allow-net api.example.com --allow-env API_KEY
  skillvisa run finance/wallet_screening --input '{"address": "0x..."}' --record run.json
  skillvisa run lint --dry-run`,
		Args:        runArguments,
		Annotations: declines(),
		RunE: func(cmd *cobra.Command, args []string) error {
			script, err := r.script(cmd, args)
			if err != nil {
				return err
			}
			return r.execute(cmd.Context(), args[0], script)
		},
	}
	r.addTo(cmd)
	return cmd
}

func runArguments(cmd *cobra.Command, args []string) error {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args = args[:dash]
	}
	switch {
	case len(args) == 0:
		return errors.New("name a skill, by id or path")
	case len(args) > 2:
		return fmt.Errorf("put -- before the script's own arguments, as in: %s %s -- %s", args[0], args[1], args[2])
	}
	return nil
}

// script turns the command line into a launch that lacks only its skill and access.
func (r *run) script(cmd *cobra.Command, args []string) (script launch.Script, err error) {
	script = launch.Script{Place: r.where, Dir: r.where.Dir, Level: r.level}
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, script.Args = args[:dash], args[dash:]
	}
	if len(args) > 1 {
		script.Path = args[1]
	}
	if r.agentProject != "" {
		if len(args) > 1 || len(script.Args) == 0 || cmd.Flags().Changed("input") {
			return script, errors.New("--for-agent takes a skill, and after -- the whole command that starts its script")
		}
		if script.Place, err = workdir.Find(r.agentProject); err != nil {
			return script, err
		}
		script.Command, script.Args, r.options.Dir = script.Args, nil, script.Place.Dir
	}
	for _, folder := range r.addedDirs {
		r.options.Arguments = append(r.options.Arguments, "--add-dir="+r.where.Abs(folder))
	}
	for _, folder := range r.pluginDirs {
		r.options.Arguments = append(r.options.Arguments, "--plugin-dir="+r.where.Abs(folder))
	}
	switch {
	case r.options.Arguments != nil && r.options.Harness == "":
		return script, errors.New("--add-dir and --plugin-dir mean what they do to one harness; name it with --harness")
	case !r.dryRun && len(r.formats)+len(r.outputs) > 0:
		return script, errors.New("--format and --output apply to --dry-run; for an account of a run, use --record FILE")
	case r.input == "-":
		script.Input, err = io.ReadAll(r.stdin)
	case cmd.Flags().Changed("input"):
		script.Input = append([]byte{}, r.input...)
	}
	return script, errors.Join(err, r.check(r.where))
}

// execute launches or declines, and accounts for either.
func (r *run) execute(ctx context.Context, name string, script launch.Script) error {
	save, err := r.openRecord()
	if err != nil {
		return err
	}
	r.record = launch.NewRecord(time.Now(), time.Duration(r.timeout))
	refusal := r.launch(ctx, name, script)
	if refusal != nil {
		r.record.ExitCode, r.record.Refusal = exitDeclined, refusal.Error()
	}
	if r.dryRun {
		err = r.show(r.record, func(p *terminal.Printer) { printPlan(p, "would run", r.plan) })
	}
	// A failure to save must not pass for the script's success.
	if err = errors.Join(err, save(r.record)); err != nil && r.record.ExitCode == 0 {
		r.record.ExitCode = exitNoAnswer
	}
	return exit(r.record.ExitCode, errors.Join(refusal, err))
}

func (r *run) launch(ctx context.Context, name string, script launch.Script) (err error) {
	script.Early = sandbox.StartEarly(script.Level)
	defer script.Early.Close()
	gate, err := r.gate()
	if err != nil {
		return err
	}
	var prepared *launch.Prepared
	visa, judged, err := gate.AdmitRun(ctx, policy.Run{
		Skill: name, Flags: r.added, AllowUnenforced: r.allowUnenforced, DryRun: r.dryRun,
		Workspace: r.preset != "", ForAgent: script.Command != nil, Named: script.NamedInTemp,
		Prepare: func(skill *facts.Skill, access facts.Access) (confinement decision.Sandbox, err error) {
			script.Skill, script.Access = skill, access
			if prepared, err = r.prepare(gate, script); err == nil {
				confinement = prepared.Sandbox()
			} else {
				confinement = launch.ForPolicy(sandbox.Probe(script.Level))
			}
			confinement.Requested = script.Level
			return confinement, err
		},
	})
	if prepared != nil {
		defer prepared.Close()
	}
	if err != nil {
		return withSearchHint(err)
	}
	r.record.Decision = &judged.Decision
	r.printFindings(*judged, prepared != nil && prepared.Sandbox().Level != sandbox.None)
	switch {
	case !judged.Decision.Allow:
		return errors.New("policy denies the run")
	case r.dryRun:
		return nil
	}
	printPlan(r.printer(r.stderr), "skillvisa: running", r.plan)
	result, err := prepared.Run(ctx, visa, process.Options{Stdin: r.stdin, Stdout: r.stdout, Stderr: r.stderr, Timeout: time.Duration(r.timeout)})
	if err != nil {
		return err
	}
	r.record.Finish(prepared, result)
	r.explainEnd(result, prepared)
	return nil
}

// prepare sets the sandbox up, and notes in the record and the plan what would start.
func (r *run) prepare(gate *policy.Gate, script launch.Script) (prepared *launch.Prepared, err error) {
	skill := script.Skill
	r.record.Skill, r.record.Access = &launch.RecordedSkill{ID: skill.ID, Path: skill.Path, Tier: skill.Tier, Digest: skill.Digest}, &script.Access
	if len(script.Access.Write) > 0 {
		if script.Protect, err = gate.ProtectedPaths(); err != nil {
			return nil, err
		}
	}
	if prepared, err = launch.PrepareScript(script); err == nil {
		r.describe(&script, prepared)
	}
	return prepared, err
}

// printFindings sums up the warnings about undeclared access in one line where the sandbox is about to deny that access anyway.
func (r *run) printFindings(result decision.Result, confined bool) {
	all := len(result.Decision.Findings)
	if result.Decision.Allow && !r.dryRun && confined {
		result.Decision.Findings = slices.DeleteFunc(slices.Clone(result.Decision.Findings), func(finding decision.Finding) bool {
			return strings.HasPrefix(finding.Rule, "capability.undeclared")
		})
	}
	if result.Candidates = nil; len(result.Decision.Findings) > 0 {
		r.printer(r.stderr).Result(&result)
	}
	if summed := all - len(result.Decision.Findings); summed > 0 {
		r.notice(prose.Count(summed, "warning") + " about access that the skill uses and does not declare; --dry-run has the details")
	}
}

func (r *run) describe(script *launch.Script, prepared *launch.Prepared) {
	applied := prepared.Applied()
	r.record.Script, r.record.Program, r.record.Sandbox = prepared.File(), prepared.Program(), &applied
	heading := fmt.Sprintf("%s of %s", prepared.File(), script.Skill.ID)
	if prepared.Program() != "" {
		heading += " with " + r.where.Short(prepared.Program())
	}
	r.plan = append([]string{heading}, prepared.Limits()...)
	if r.timeout > 0 {
		r.plan = append(r.plan, "time       "+r.timeout.String())
	}
}

func printPlan(p *terminal.Printer, verb string, plan []string) {
	for i, line := range plan {
		if i == 0 {
			p.Line("%s %s", verb, line)
		} else {
			p.Line("  %s", line)
		}
	}
}

func (r *run) explainEnd(result process.Result, prepared *launch.Prepared) {
	if result.TimedOut {
		r.notice("the script was ended at its time limit of " + r.timeout.String())
	}
	if result.OutputHeld {
		r.notice("a process that the script left behind still holds its output")
	}
	r.notice(prepared.Hints(result)...)
}
