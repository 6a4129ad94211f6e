package quarantine

import (
	"context"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Confirm gives an audit's results, with each revoked one judged again by the policy of the place where it lies.
// A project can switch on a plugin of the user's or link to any folder, and its own revocations must not get those moved.
func Confirm(ctx context.Context, options policy.Options, audited *decision.Report) ([]decision.Result, error) {
	options, err := options.OutsideProjects()
	if err != nil {
		return nil, err
	}
	outside, err := policy.Open(options)
	if err != nil {
		return nil, err
	}
	results, gates := slices.Clone(audited.Results), map[string]*policy.Gate{"": outside}
	for i, result := range results {
		if revocation(result) == "" {
			continue
		}
		skill, holder := *result.Skill, ""
		for _, project := range audited.Projects {
			if len(project) > len(holder) && workdir.Within(skill.Path, project) {
				holder = project
			}
		}
		if gates[holder] == nil {
			options.Dir = holder
			if gates[holder], err = policy.Open(options); err != nil {
				// A project whose layer cannot be read revokes nothing.
				gates[holder] = outside
			}
		}
		skill.Plugin.Denials = skill.Plugin.Denials[:0:0]
		results[i].Decision, err = gates[holder].Decide(ctx, decision.Input{Skill: &skill, Request: decision.Request{Action: decision.ActionAudit}})
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}
