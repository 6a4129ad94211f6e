package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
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
	gate   *policy.Gate
	record *launch.Record
	// plan holds the lines that say what would start, and within which limits.
	plan []string
}

var errDeniedByPolicy = errors.New("policy denies the run")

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
  skillvisa run pdf scripts/extract.py --allow-write project -- report.pdf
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
	script = launch.Script{Place: r.where, Level: r.level}
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, script.Args = args[:dash], args[dash:]
	}
	if len(args) > 1 {
		script.Path = args[1]
	}
	switch {
	case !r.dryRun && len(r.formats)+len(r.outputs) > 0:
		return script, errors.New("--format and --output apply to --dry-run; for an account of a run, use --record FILE")
	case r.input == "-":
		script.Input, err = io.ReadAll(r.stdin)
	case cmd.Flags().Changed("input"):
		script.Input = append([]byte{}, r.input...)
	}
	return script, errors.Join(err, r.check())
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
	if r.gate, err = r.app.gate(); err != nil {
		return err
	}
	if err := r.complete(ctx, name, &script); err != nil {
		return err
	}
	input := decision.Input{Skill: script.Skill, Request: decision.Request{
		Action: decision.ActionRun, Access: script.Access, Flags: r.added, AllowUnenforced: r.allowUnenforced,
	}}
	prepared, err := launch.PrepareScript(script)
	if err != nil {
		return cmp.Or(r.denialOf(ctx, input), err)
	}
	defer prepared.Close()
	r.describe(&script, prepared)

	input.Request.Sandbox = prepared.Sandbox()
	visa, err := r.ask(ctx, input)
	if err != nil {
		return err
	}
	if err := prepared.Enforceable(); err != nil && !r.allowUnenforced {
		return fmt.Errorf("%w; pass --allow-unenforced to run without them", err)
	}
	if r.dryRun {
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

// complete gives the launch its skill, its access, and the places that it may not change.
func (r *run) complete(ctx context.Context, name string, script *launch.Script) error {
	skills, err := r.gate.Auditor().Resolve(ctx, name)
	if err != nil {
		return withSearchHint(err)
	}
	skill := skills[0]
	if slices.ContainsFunc(skills, func(other *facts.Skill) bool { return other.Digest != skill.Digest }) {
		var paths []string
		for _, other := range skills {
			paths = append(paths, r.where.Short(other.Path))
		}
		return fmt.Errorf("different skills answer to %s; name one by its path: %s", name, strings.Join(paths, ", "))
	}
	granted, err := r.gate.Grants(ctx, skill)
	if err != nil {
		return err
	}
	script.Skill, script.Access = skill, launch.Union(skill.Declared.Access, granted, r.added)
	r.record.Skill = &launch.RecordedSkill{ID: skill.ID, Path: skill.Path, Tier: skill.Tier, Digest: skill.Digest}
	r.record.Access = &script.Access
	if script.Level == sandbox.Basic || script.Level == sandbox.None {
		if c, err := r.config(); err != nil || c.Locked {
			return cmp.Or(err, fmt.Errorf("--sandbox %s would weaken the sandbox, and the organisation's policy is locked", script.Level))
		}
	}
	if len(script.Access.Write) > 0 {
		script.Protect, err = r.protectedPaths()
	}
	return err
}

// protectedPaths are the layers of configuration and the roots of skills, which no confined program may change.
func (a *app) protectedPaths() (paths []string, err error) {
	c, err := a.config()
	if err != nil {
		return nil, err
	}
	machine, err := c.Machine("")
	if err != nil {
		return nil, err
	}
	for _, layer := range c.Layers {
		paths = append(paths, layer.Dir)
	}
	for _, root := range machine.Roots {
		paths = append(paths, root.Path)
	}
	return paths, nil
}

// ask puts the question to policy and prints its findings. A dry run gets no visa and leaves no entry in the log.
func (r *run) ask(ctx context.Context, input decision.Input) (visa *policy.Visa, err error) {
	var answer decision.Decision
	if r.dryRun {
		answer, err = r.gate.Decide(ctx, input)
	} else {
		visa, answer, err = r.gate.Admit(ctx, input)
	}
	if err != nil {
		return nil, err
	}
	r.record.Decision = &answer
	r.printFindings(input, answer)
	if !answer.Allow {
		return nil, errDeniedByPolicy
	}
	return visa, nil
}

// printFindings sums up the warnings about undeclared access in one line where the sandbox is about to deny that access anyway.
func (r *run) printFindings(input decision.Input, answer decision.Decision) {
	all := len(answer.Findings)
	if answer.Allow && !r.dryRun && input.Request.Sandbox.Level != sandbox.None {
		answer.Findings = slices.DeleteFunc(slices.Clone(answer.Findings), func(finding decision.Finding) bool {
			return strings.HasPrefix(finding.Rule, "capability.")
		})
	}
	if len(answer.Findings) > 0 {
		r.printer(r.stderr).Result(&decision.Result{Skill: input.Skill, Decision: answer})
	}
	if summed := all - len(answer.Findings); summed > 0 {
		r.notice(escape.Count(summed, "warning") + " about access that the skill uses and does not declare; --dry-run has the details")
	}
}

// denialOf reports a denial of a launch that could not even be prepared, since that matters more than the fault.
func (r *run) denialOf(ctx context.Context, input decision.Input) error {
	input.Request.Sandbox = decision.Sandbox{Level: sandbox.Probe(r.level).Level}
	if answer, err := r.gate.Decide(ctx, input); err != nil || answer.Allow {
		return err
	}
	_, err := r.ask(ctx, input)
	return err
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
	if hint := prepared.Hint(result); hint != "" {
		r.notice(hint)
	}
}
