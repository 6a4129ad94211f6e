package hookinstall

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/discover/python"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// RefusedSkill is a skill that the harness loads today and the hook will refuse.
type RefusedSkill struct {
	ID       string             `json:"id"`
	Path     string             `json:"path"`
	Source   string             `json:"source"`
	Findings []decision.Finding `json:"findings"`
}

// Preview is what the hook would make of the skills that are there.
type Preview struct {
	// Subjects are all that were read.
	Subjects []*facts.Skill
	Present  int
	Refused  []RefusedSkill
	// Unsearched are the places that could not be searched, for which the hook may refuse any name.
	Unsearched []RefusedSkill
	Notices    []string
}

// ActivateEnvironment has this process see the Python environment of a guard, whichever one is active,
// so that a preview finds its bundled skills.
func (t Target) ActivateEnvironment(plan *Plan) error {
	if !t.Harness.Python {
		return nil
	}
	return os.Setenv("PYTHONPATH", strings.Join(python.SitePath(plan.Target), string(os.PathListSeparator)))
}

// Preview asks what the hook would, without logging loads that did not happen.
func (t Target) Preview(ctx context.Context, gate *policy.Gate) (*Preview, error) {
	skills, notices, err := gate.Auditor().Audit(ctx)
	if err != nil {
		return nil, err
	}
	r := &Preview{Subjects: skills, Notices: notices}
	for _, skill := range skills {
		reach := slices.IndexFunc(skill.Harnesses, func(h facts.Harness) bool { return h.Name == t.Harness.Name && h.Active })
		if reach < 0 && !skill.Unsearched() || skill.IsPlugin() {
			continue
		}
		answer, err := gate.Decide(ctx, decision.Input{Skill: skill, Request: decision.Request{Action: decision.ActionLoad}})
		if err != nil {
			return nil, err
		}
		denials := hook.Denials(&answer)
		if reach < 0 {
			r.Unsearched = append(r.Unsearched, RefusedSkill{skill.ID, skill.Path, skill.Origin.Source, denials})
			continue
		}
		if r.Present++; answer.Allow {
			continue
		}
		r.Refused = append(r.Refused, RefusedSkill{skill.Harnesses[reach].ID, skill.Path, skill.Origin.Source, denials})
	}
	return r, nil
}
