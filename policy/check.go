package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Query asks whether a skill may load.
type Query struct {
	// Skill is an id or a path.
	Skill string
	// Harness, if set, takes the place of Options.Harness.
	Harness string
	// Loading says that a harness is about to load the name. It is then never taken as a path, and if it has
	// no folder it is judged by provenance.unresolved, where it would otherwise be audit.ErrNotFound.
	Loading bool
	// InRoots is for a caller who may not have just any folder read: a skill outside the roots is audit.ErrNotFound.
	InRoots bool
	// DryRun leaves no entry in the log. It is for an answer that admits nothing.
	DryRun bool
}

// Check decides whether a skill, given by id or path, may load. If several folders could load,
// it allows only if all pass. If none could, the error is audit.ErrNotFound.
func (g *Gate) Check(ctx context.Context, skill string) (*decision.Result, error) {
	return g.Ask(ctx, Query{Skill: skill})
}

// CheckID is Check for a name that a harness is about to load. A name with no folder is judged by
// provenance.unresolved, and is bundled if the harness has a built-in skill of that name.
func (g *Gate) CheckID(ctx context.Context, id string) (*decision.Result, error) {
	return g.Ask(ctx, Query{Skill: id, Loading: true})
}

// Ask is Check with every choice. If the skill starts a subagent that preloads a denied skill, the result is about that one.
func (g *Gate) Ask(ctx context.Context, query Query) (*decision.Result, error) {
	g, err := g.forHarness(query.Harness)
	if err != nil {
		return nil, err
	}
	j := newJudgement(g.workspace())
	j.dryRun = query.DryRun
	j.ask(ctx, j.spaces[0], query)
	switch {
	case j.err != nil && query.DryRun:
		return nil, j.err
	case j.err != nil:
		return nil, g.refused(decision.ActionLoad, query.Skill, j.err)
	}
	return cmp.Or(decision.Refusal(j.results), j.results[0]), nil
}

// load judges the candidates for a query, and nothing that they bring with them.
func (g *Gate) load(ctx context.Context, query Query) (*decision.Result, error) {
	candidates, missing, err := g.candidates(ctx, query)
	if err != nil {
		return nil, err
	}
	request := decision.Request{Action: decision.ActionLoad}
	result, err := g.worst(ctx, request, candidates)
	switch {
	case err != nil:
		return nil, err
	case missing != nil && result.Decision.Allow:
		return nil, missing
	case query.DryRun:
		return result, nil
	}
	return g.recorded(request, result)
}

// Judge decides on a request for skills of which any could be the one used, and records the decision. The worst is on top.
func (g *Gate) Judge(ctx context.Context, request decision.Request, candidates ...*facts.Skill) (*decision.Result, error) {
	result, err := g.worst(ctx, request, candidates)
	if err != nil {
		return nil, err
	}
	return g.recorded(request, result)
}

func (g *Gate) worst(ctx context.Context, request decision.Request, candidates []*facts.Skill) (*decision.Result, error) {
	results, err := g.decideEach(ctx, candidates, func(int) decision.Request { return request })
	if err != nil || len(results) == 0 {
		return nil, cmp.Or(err, audit.ErrNotFound)
	}
	return decision.Worst(results), nil
}

func (g *Gate) decideEach(ctx context.Context, skills []*facts.Skill, request func(i int) decision.Request) ([]decision.Result, error) {
	if len(skills) > 0 {
		if err := g.judgePlugins(ctx, request(0), skills); err != nil {
			return nil, err
		}
	}
	results := make([]decision.Result, len(skills))
	return results, parallel.ForEachErr(len(skills), func(i int) (err error) {
		results[i].Skill = skills[i]
		if results[i].Decision, err = g.decide(ctx, decision.Input{Skill: skills[i], Request: request(i)}); err != nil {
			return fmt.Errorf("%w (while judging %s)", err, skills[i].Path)
		}
		return nil
	})
}

// refused logs that an error kept a skill out, and returns the error. A name that leads nowhere kept nothing out.
func (g *Gate) refused(action, name string, cause error) error {
	if !errors.Is(cause, audit.ErrNotFound) {
		g.recordRefusal(action, name, cause)
	}
	return cause
}
