package policy

import (
	"cmp"
	"context"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Run asks whether a skill's script may start.
type Run struct {
	// Skill is an id or a path.
	Skill string
	// Flags is the access that the caller adds to what the skill declares and is granted.
	Flags           facts.Access
	AllowUnenforced bool
	// Workspace adds that preset, as a flag does.
	Workspace bool
	// ForAgent is true for an agent's own command, which a hook has sent here.
	ForAgent bool
	// Named, if set, lists the paths in the temporary folder that the run's arguments name. The preset lets it write those.
	Named func() []string
	// Prepare sets the sandbox up for the copy that would start, starts nothing, and says what the sandbox enforces.
	// Policy is asked even if it fails, since a denial tells the user more.
	Prepare func(skill *facts.Skill, access facts.Access) (decision.Sandbox, error)
	// DryRun yields no Visa, and leaves no entry in the log.
	DryRun bool
}

// AdmitRun judges every folder that could answer to the name, and records the decision. The Visa is nil unless all of them pass.
func (g *Gate) AdmitRun(ctx context.Context, run Run) (*Visa, *decision.Result, error) {
	inputs, result, err := g.judgeRun(ctx, run)
	switch {
	case run.DryRun:
		return nil, result, err
	case err != nil:
		return nil, nil, g.refused(decision.ActionRun, run.Skill, err)
	}
	worst := slices.IndexFunc(inputs, func(input decision.Input) bool { return input.Skill == result.Skill })
	if result, err = g.recorded(inputs[worst].Request, result); err != nil {
		return nil, nil, err
	}
	visa, err := newVisa(inputs[0], result.Decision)
	return visa, result, err
}

// judgeRun also returns what policy was asked about each candidate. The first is the one that was prepared.
func (g *Gate) judgeRun(ctx context.Context, run Run) ([]decision.Input, *decision.Result, error) {
	candidates, missing, err := g.candidates(ctx, Query{Skill: run.Skill})
	if err != nil {
		return nil, nil, err
	}
	if run.Workspace {
		run.Flags = run.Flags.Union(facts.WorkspaceAccess())
	}
	var script *decision.Script
	if run.ForAgent {
		script = &decision.Script{}
	}
	inputs := make([]decision.Input, len(candidates))
	var sandbox decision.Sandbox
	var unprepared error
	for i, skill := range candidates {
		access, err := g.accessOf(ctx, skill, run, script)
		if err != nil {
			return nil, nil, err
		}
		if i == 0 {
			sandbox, unprepared = run.Prepare(skill, access)
		}
		request := decision.Request{Action: decision.ActionRun, Access: access, Flags: run.Flags, AllowUnenforced: run.AllowUnenforced, Sandbox: sandbox, Script: script}
		for _, other := range candidates {
			if other.Digest != skill.Digest && missing == nil {
				request.Rivals = append(request.Rivals, other.Path)
			}
		}
		inputs[i] = decision.Input{Skill: skill, Request: g.complete(request)}
	}
	results, err := g.decideEach(ctx, candidates, func(i int) decision.Request { return inputs[i].Request })
	if err != nil {
		return nil, nil, err
	}
	result := decision.Worst(results)
	if err := cmp.Or(missing, unprepared); err != nil && result.Decision.Allow {
		return nil, nil, err
	}
	return inputs, result, nil
}

// accessOf is all that a run of the skill would get.
func (g *Gate) accessOf(ctx context.Context, skill *facts.Skill, run Run, script *decision.Script) (facts.Access, error) {
	input := &decision.Input{Skill: skill, Request: g.complete(decision.Request{Action: decision.ActionRun, Script: script})}
	granted, err := g.engine.Granted(ctx, input)
	if err != nil {
		return facts.Access{}, err
	}
	confinement, err := g.engine.Confinement(ctx, input)
	if confinement.Workspace || run.Workspace {
		granted = granted.Union(facts.WorkspaceAccess())
		if run.Named != nil {
			granted = granted.Union(facts.Access{Write: run.Named()})
		}
	}
	return skill.Declared.Union(granted, run.Flags), err
}

// Grants returns the access that configuration gives a skill beyond what it declares.
func (g *Gate) Grants(ctx context.Context, skill *facts.Skill) (facts.Access, error) {
	return g.engine.Granted(ctx, &decision.Input{Skill: skill, Request: g.complete(decision.Request{Action: decision.ActionRun})})
}

// ProtectedPaths lists the layers of configuration and the roots of skills. Changing one changes what the gate decides, so no confined program may.
func (g *Gate) ProtectedPaths() (paths []string, err error) {
	machine, err := g.config.Machine("")
	if err != nil {
		return nil, err
	}
	for _, root := range machine.Roots {
		paths = append(paths, root.Path)
	}
	for _, layer := range g.config.Layers {
		paths = append(paths, layer.Dir)
	}
	return paths, nil
}
