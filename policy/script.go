package policy

import (
	"cmp"
	"context"

	"github.com/skillvisa/skillvisa/audit/facts"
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
