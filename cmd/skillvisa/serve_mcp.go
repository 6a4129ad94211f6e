package main

import (
	"cmp"
	"context"

	"github.com/skillvisa/skillvisa/internal/base/version"
	"github.com/skillvisa/skillvisa/internal/enforce/mcpserver"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func (a *app) serveMCP(ctx context.Context) error {
	s := mcpserver.New(version.String(), mcpSource{a})
	addRepoTools(s, a)
	return s.Serve(ctx, a.stdin, a.stdout)
}

// mcpSource opens the gate for each call, so that an approval counts as soon as the user gives it.
type mcpSource struct{ app *app }

func (s mcpSource) open(harness string) (*policy.Gate, error) {
	options := s.app.options
	options.Harness = cmp.Or(harness, options.Harness)
	return policy.Open(options)
}

func (s mcpSource) Audit(ctx context.Context, harness string) (*decision.Report, error) {
	gate, err := s.open(harness)
	if err != nil {
		return nil, err
	}
	return gate.Audit(ctx)
}

func (s mcpSource) Resolve(skill, harness string) (found []mcpserver.Location, err error) {
	c, err := s.app.config()
	if err != nil {
		return nil, err
	}
	machine, err := c.Machine(cmp.Or(harness, s.app.options.Harness))
	if err != nil {
		return nil, err
	}
	skills, err := machine.Resolve(skill)
	for _, skill := range skills {
		location := mcpserver.Location{ID: skill.ID, Path: skill.Path, Tier: skill.Tier, Harnesses: skill.Harnesses}
		for _, rival := range skill.Hides {
			location.Hides = append(location.Hides, rival.Skill.Path)
		}
		found = append(found, location)
	}
	return found, err
}

func (s mcpSource) Check(ctx context.Context, skill, harness string) (*decision.Result, error) {
	gate, err := s.open(harness)
	if err != nil {
		return nil, err
	}
	return gate.Check(ctx, skill)
}

func (s mcpSource) Examine(ctx context.Context, skill, harness string) (*decision.Result, error) {
	gate, err := s.open(harness)
	if err != nil {
		return nil, err
	}
	candidates, err := gate.Auditor().Resolve(ctx, skill)
	if err != nil {
		return nil, err
	}
	results := make([]decision.Result, len(candidates))
	for i, candidate := range candidates {
		results[i].Skill = candidate
		input := decision.Input{Skill: candidate, Request: decision.Request{Action: decision.ActionLoad}}
		if results[i].Decision, err = gate.Decide(ctx, input); err != nil {
			return nil, err
		}
	}
	return decision.Worst(results), nil
}

func (s mcpSource) Policy(context.Context) (decision.Policy, []string, error) {
	gate, err := s.open("")
	if err != nil {
		return decision.Policy{}, nil, err
	}
	return gate.Policy(), gate.Notices(), nil
}
