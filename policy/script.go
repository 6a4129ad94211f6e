package policy

import (
	"cmp"
	"context"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// CheckScript decides on a script that an agent's command starts, and records the decision. confine is true if
// the command must go through run. available says what this machine can enforce, and is called only if that matters.
func CheckScript(
	ctx context.Context, options Options, step Step, skill *facts.Skill, script decision.Script, available func() decision.Sandbox,
) (confine bool, result *decision.Result, err error) {
	j, err := openStep(options, step)
	if err != nil {
		return false, nil, err
	}
	g, err := j.spaces[0].gate()
	if err != nil {
		return false, nil, err
	}
	input := decision.Input{Skill: skill, Request: g.complete(decision.Request{Action: decision.ActionLoad, Script: &script})}
	confinement, err := g.engine.Confinement(ctx, &input)
	if err != nil {
		return false, nil, err
	}
	if confinement.Wanted {
		input.Request.Sandbox = available()
		confine = input.Request.Sandbox.Level != "none"
	}
	answer, err := g.Decide(ctx, input)
	if err != nil {
		return false, nil, err
	}
	// A user's yes would start the command as it stands, and run takes no yes.
	answer.Ask = answer.Ask && !confine

	fate := "runs unconfined"
	switch {
	case answer.Ask:
		fate = "runs unconfined if the user agrees"
	case !answer.Allow:
		fate = "is refused"
	case confine:
		fate = "is sent through run"
	}
	// Only run knows the level that it reaches: inside a harness's own sandbox that is lower than here.
	input.Request.Sandbox = decision.Sandbox{}
	if !step.DryRun {
		err = g.log(g.entry(input, answer, cmp.Or(script.File, "a script")+" "+fate))
	}
	return confine && answer.Allow, &decision.Result{Skill: skill, Decision: answer}, err
}

// typedRun judges the skill that an agent's own run names, and adds how the hook would have confined it.
func (j *judgement) typedRun(ctx context.Context, run decision.TypedRun) *decision.TypedRun {
	var paths []string
	j.settle(j.spaces[0], func(g *Gate) ([]decision.Result, error) {
		// A name that is not found from here may be found from where the command runs.
		skills, _ := g.resolve(ctx, Query{Skill: run.Skill})
		if len(skills) == 0 {
			skills = []*facts.Skill{unresolved(run.Skill, false)}
			skills[0].Declared.Present = true
		}
		run.Preset = true
		for _, skill := range skills {
			request := g.complete(decision.Request{Action: decision.ActionRun, Script: &decision.Script{}})
			confinement, err := g.engine.Confinement(ctx, &decision.Input{Skill: skill, Request: request})
			if err != nil {
				return nil, err
			}
			run.Confined, run.Preset = run.Confined || confinement.Wanted, run.Preset && confinement.Workspace
			if skill.Path != "" {
				paths = append(paths, skill.Path)
				run.Outside = slices.DeleteFunc(slices.Clone(run.Outside), func(folder string) bool { return workdir.Within(folder, skill.Path) })
			}
		}
		return nil, nil
	}, decision.Request{})
	// The hook may have layers that the agent's command leaves out.
	j.touch(ctx, paths, false)
	return &run
}
