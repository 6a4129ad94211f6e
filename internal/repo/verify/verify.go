// Package verify runs a repository's command: through the gate, with a person's approval, by the launcher.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/internal/enforce/launch"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/internal/repo"
	"github.com/skillvisa/skillvisa/internal/repo/render"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Verifier holds what the operator has asked for and allowed.
type Verifier struct {
	Gate   *policy.Gate
	Launch facts.CommandLaunch
	Yes    bool
	// Terminal gives the answers to prompts. It is nil if there is none.
	Terminal io.Reader
	Timeout  time.Duration
	// Environ is filtered for the command, which also gets the variables that ConfiguredEnv and FlagEnv name.
	Environ, ConfiguredEnv, FlagEnv []string
	// Protect lists the paths that a confined command may not change.
	Protect []string

	Banner         *terminal.Printer
	Stdout, Stderr io.Writer
}

// Run resolves a query, and starts its command the given number of times. Each start is judged, and the first is approved.
func (v *Verifier) Run(ctx context.Context, r *repo.Repository, query repo.Query, times int) *Outcome {
	outcome := &Outcome{Capability: query.Capability, Component: query.Component}
	err := v.resolve(r, query, outcome)
	for err == nil && len(outcome.Runs) < times && !outcome.interrupted() {
		err = v.start(ctx, r, query, outcome)
	}
	outcome.conclude(err)
	v.Banner.Line("skillvisa: %s %s: %s", render.Label(outcome.Capability, outcome.Component, ""), outcome.Status, outcome.Reason)
	return outcome
}

func (v *Verifier) resolve(r *repo.Repository, query repo.Query, outcome *Outcome) error {
	resolution, err := r.Choose(query)
	if err != nil {
		return err
	}
	outcome.Component, outcome.Command = resolution.Component, resolution.Command
	if resolution.Status != repo.Resolved {
		render.Unresolved(v.Banner, resolution)
		return errors.New("it is " + resolution.Status)
	}
	outcome.Command.Launch = v.Launch
	outcome.Command.Launch.Prompt = v.prompts()
	return nil
}

func (v *Verifier) prompts() bool { return !v.Yes && v.Terminal != nil }

// start runs the command once. An error means that it did not start.
func (v *Verifier) start(ctx context.Context, r *repo.Repository, query repo.Query, outcome *Outcome) error {
	command, first := outcome.Command, len(outcome.Runs) == 0
	request := v.request(command)
	prepared, unprepared := v.prepare(r, query, command, request)
	if unprepared == nil {
		defer prepared.Close()
		request.Sandbox, outcome.Limits = prepared.Sandbox(), prepared.Limits()
	}
	// Policy is asked even about a command that cannot start, as its objection is the more useful one.
	visa, answer, err := v.Gate.Admit(ctx, decision.Input{Command: command, Request: request})
	if err != nil {
		return err
	}
	outcome.Decision = &answer
	if first || visa == nil {
		v.describe(command, request, answer)
	}
	if visa == nil {
		return errors.New("policy denies it")
	}
	if unprepared != nil {
		return unprepared
	}
	if first {
		for _, limit := range outcome.Limits {
			v.Banner.Line("  %s", limit)
		}
		if v.Timeout > 0 {
			v.Banner.Line("  time       %s", v.Timeout)
		}
		if err := v.approve(); err != nil {
			return err
		}
	}
	result, err := prepared.Run(ctx, visa, process.Options{Stdout: v.Stdout, Stderr: v.Stderr, Timeout: v.Timeout})
	if err == nil {
		outcome.Runs = append(outcome.Runs, prepared.Redact(result))
	}
	return err
}

// request tells policy what the run would get, which without the sandbox is everything.
func (v *Verifier) request(command *facts.Command) decision.Request {
	all := []string{"*"}
	access, confinement := facts.Access{Read: all, Write: all, Net: all, Exec: all}, decision.Sandbox{Level: sandbox.None}
	if command.Launch.Confined {
		// The level is known only once the sandbox has been set up.
		access, confinement = command.Effects, decision.Sandbox{}
	}
	access.Env = slices.Concat(v.ConfiguredEnv, v.FlagEnv)
	return decision.Request{Access: access, Flags: facts.Access{Env: v.FlagEnv}, Sandbox: confinement}
}

func (v *Verifier) prepare(r *repo.Repository, query repo.Query, command *facts.Command, request decision.Request) (*launch.Prepared, error) {
	dir, err := contained(command)
	if err != nil {
		return nil, err
	}
	resolution, err := r.Choose(query)
	if err != nil {
		return nil, err
	}
	plan := launch.Command{
		Command: command, WholeArguments: resolution.WholeArguments(), Dir: dir, Env: filter(v.Environ, request.Access.Env),
		Recheck: func() error { return unchanged(r, query, command, dir) },
	}
	for _, pair := range plan.Env {
		if name, value, _ := strings.Cut(pair, "="); slices.Contains(request.Access.Env, name) {
			plan.Secrets = append(plan.Secrets, value)
		}
	}
	if command.Launch.Confined {
		plan.Confine, plan.Project, plan.Protect = &request.Access, command.Root, v.Protect
		plan.Env, plan.Readable = confinedEnvironment(plan.Env, command)
	}
	for i, whole := range plan.WholeArguments {
		// A command may echo its arguments into the captures.
		if before, _, blanked := strings.Cut(command.Arguments[i], redact.Mask); blanked && whole != command.Arguments[i] {
			after := command.Arguments[i][strings.LastIndex(command.Arguments[i], redact.Mask)+len(redact.Mask):]
			plan.Secrets = append(plan.Secrets, strings.TrimSuffix(strings.TrimPrefix(whole, before), after))
		}
	}
	prepared, err := launch.PrepareCommand(plan)
	if err == nil {
		if err = checkBatchArguments(prepared.Program(), plan.WholeArguments); err != nil {
			prepared.Close()
		}
	}
	return prepared, err
}

// contained resolves the working folder, and checks that it and a program given by a relative path lie in the repository.
func contained(command *facts.Command) (string, error) {
	dir, err := repo.WorkingFolder(command.Root, command.WorkingDirectory)
	if err != nil || !strings.Contains(command.Executable, "/") || path.IsAbs(command.Executable) {
		return dir, err
	}
	folder, _ := repopath.Relative(command.Root, dir)
	// Only the program's folder is resolved, since a virtual environment's programs are links to the system's.
	if _, err := repopath.Real(command.Root, path.Dir(path.Join(folder, command.Executable))); err != nil {
		return "", fmt.Errorf("cannot run %s: %w", command.Executable, err)
	}
	return dir, nil
}

// checkBatchArguments keeps a vector a vector on Windows, where npm is a batch file and cmd.exe reads its arguments.
func checkBatchArguments(program string, arguments []string) error {
	extension := strings.ToLower(path.Ext(program))
	if (extension == ".cmd" || extension == ".bat") && strings.ContainsAny(strings.Join(arguments, ""), "&|<>^%!\"()\r\n") {
		return fmt.Errorf("%s is a batch file, and cmd.exe would read its arguments as shell text; move them into a script", program)
	}
	return nil
}

// unchanged reads the repository again, since a prompt or an earlier command leaves time for a change.
func unchanged(r *repo.Repository, query repo.Query, judged *facts.Command, dir string) error {
	current, err := r.Reopen()
	if err != nil {
		return err
	}
	resolution, err := current.Choose(query)
	if err != nil {
		return err
	}
	if resolution.Command != nil {
		resolution.Command.Launch = judged.Launch
	}
	if !reflect.DeepEqual(resolution.Command, judged) {
		return errors.New("the command or its evidence changed after it was read; try again")
	}
	now, err := contained(judged)
	if err == nil && now != dir {
		return errors.New("the working folder moved after it was read; try again")
	}
	return err
}
