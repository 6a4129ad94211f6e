package policy

import (
	"context"
	"errors"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Check decides whether a skill, given by id or path, may load. If several folders could load,
// it allows only if all pass. If none could, the error is audit.ErrNotFound.
func (g *Gate) Check(ctx context.Context, skill string) (*decision.Result, error) {
	candidates, err := g.auditor.Resolve(ctx, skill)
	if err != nil {
		return nil, err
	}
	return g.Judge(ctx, decision.Request{Action: decision.ActionLoad}, candidates...)
}

// CheckID is Check for a name that a harness is about to load. A name with no folder is judged by
// provenance.unresolved, and is bundled if the harness has a built-in skill of that name.
func (g *Gate) CheckID(ctx context.Context, id string) (*decision.Result, error) {
	candidates, err := g.auditor.ResolveID(ctx, id)
	if errors.Is(err, audit.ErrNotFound) {
		unresolved := &facts.Skill{
			Schema: facts.Schema, ID: id, Kind: "instructions", Tier: facts.TierExternal,
			Problems: []facts.Problem{{Code: "unresolved", Message: "no folder was found for this name"}},
		}
		if harness.IsBuiltin(g.options.Harness, id) {
			unresolved.Tier = facts.TierBundled
		}
		jsonutil.Fill(unresolved)
		candidates, err = []*facts.Skill{unresolved}, nil
	}
	if err != nil {
		return nil, err
	}
	return g.Judge(ctx, decision.Request{Action: decision.ActionLoad}, candidates...)
}

// Judge decides on a request for skills of which any could be the one used, and records the decision. The worst is on top.
func (g *Gate) Judge(ctx context.Context, request decision.Request, candidates ...*facts.Skill) (*decision.Result, error) {
	if len(candidates) == 0 {
		return nil, audit.ErrNotFound
	}
	request = g.complete(request)
	results, err := g.decideEach(ctx, request, candidates)
	if err != nil {
		return nil, err
	}
	result := decision.Worst(results)
	if err := g.record(decision.Input{Skill: result.Skill, Request: request}, result); err != nil {
		return nil, err
	}
	return result, nil
}
