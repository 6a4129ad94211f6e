package main

import (
	"context"
	"os"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/internal/enforce/launch"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func (a *app) confiner(dryRun bool) hook.Confiner {
	available := sync.OnceValue(func() decision.Sandbox { return launch.ForPolicy(sandbox.Probe("")) })
	return hook.Confiner{
		Check: func(ctx context.Context, step policy.Step, skill *facts.Skill, script decision.Script) (bool, *decision.Result, error) {
			step.DryRun = dryRun
			return policy.CheckScript(ctx, a.options, step, skill, script, available)
		},
		Run:  a.runLine,
		Read: readRunLine,
	}
}

// runLine has run judge by the same policy as this process. Its paths are absolute, as the agent's shell may be anywhere.
func (a *app) runLine() ([]string, error) {
	self, err := os.Executable()
	line := []string{self, "run"}
	add := func(flag string, paths ...string) {
		for _, path := range paths {
			line = append(line, flag, a.where.Abs(path))
		}
	}
	if a.options.UserLayer != "" {
		add("--user-layer", a.options.UserLayer)
	}
	add("--config", a.options.Configs...)
	add("--policy", a.options.Policies...)
	for _, root := range a.options.Roots {
		line = append(line, "--root", root.Tier+"="+a.where.Abs(root.Path))
	}
	return line, err
}

// readRunLine uses run's own flags, so that the hook and run cannot read a line differently.
func readRunLine(arguments []string) hook.RunLine {
	r, cmd := &run{app: &app{}}, &cobra.Command{}
	r.addFlags(cmd)
	r.addTo(cmd)
	flags := cmd.Flags()
	help := flags.BoolP("help", "h", false, "")
	// A value may be one that only the shell can compute, so a bad one must not end the reading.
	flags.Lookup("timeout").Value = flags.Lookup("input").Value
	cmd.FParseErrWhitelist.UnknownFlags = true
	_ = cmd.ParseFlags(arguments)
	line := hook.RunLine{Skill: flags.Arg(1), Dir: r.dir, Project: r.agentProject, Idle: r.dryRun || *help}
	flags.Visit(func(flag *pflag.Flag) { line.Flags = append(line.Flags, "--"+flag.Name+"="+flag.Value.String()) })
	return line
}
