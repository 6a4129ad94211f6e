package main

import (
	"context"
	"os"
	"sync"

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
		Run: a.runLine,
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
