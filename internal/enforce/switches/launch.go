package switches

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Start is a harness that is about to start, in Target.Where.
type Start struct {
	Target
	switchspec.Launch
	// Options open the gate. They hold the harness's name, folder and arguments.
	Options policy.Options
	// Hooked is true if a hook will judge each skill as it loads.
	Hooked bool
}

// Prepare switches off all that is denied, and returns the reasons why the harness must not start even so.
// denied is true if one of them is a denial by the gate, which holds in observe mode too.
func (s Start) Prepare(ctx context.Context, gate *policy.Gate) (changes []Change, objections []string, denied bool, err error) {
	s.Launching = true
	var denials []string
	subjects, _, err := gate.Auditor().Audit(ctx)
	if err != nil {
		return nil, nil, false, err
	}
	verdicts, err := s.judge(ctx, gate, subjects)
	if err != nil {
		return nil, nil, false, err
	}
	for _, place := range subjects {
		if place.Unsearched() && !s.Hooked {
			objections = append(objections, fmt.Sprintf("%s %s", place.Path, place.Problems[0].Message))
		}
	}
	for i, v := range verdicts {
		// Only the hook can put a skill to the user. Without one the skill is hidden, which observe mode does not do.
		verdicts[i].Decision.Ask = v.Decision.Ask && (s.Hooked || v.observed)
		if v.Kind == switchspec.Plugin && v.denied() && slices.ContainsFunc(s.Plugins, func(id string) bool { return strings.EqualFold(id, v.ID) }) {
			denials = append(denials, fmt.Sprintf("the arguments switch on the denied plugin %s", v.ID))
		}
	}
	if changes, err = s.settle(ctx, gate, verdicts); err != nil {
		return nil, nil, false, err
	}
	for _, c := range changes {
		if c.StaysOn() || !s.Hooked && c.wasOn && c.Action != SwitchedOff {
			denials = append(denials, fmt.Sprintf("the denied %s %s stays on: %s", c.Kind, c.ID, c.Reason))
		}
	}
	results, err := policy.CheckStep(ctx, s.Options, policy.Step{Arguments: s.Options.Arguments, Environ: os.Environ(), Prompt: true})
	if refused := decision.Refusal(results); refused != nil {
		denials = append(denials, "the agent preloads the denied skill "+refused.Skill.ID)
	}
	return changes, slices.Concat(denials, objections, s.objectToArguments(verdicts)), len(denials) > 0, err
}

// objectToArguments covers what only the command line brings in, and no switch can keep out.
func (s Start) objectToArguments(verdicts []verdict) (objections []string) {
	named := s.Harness.ReadArguments(s.Options.Arguments)
	for _, flag := range named.WithoutHooks {
		objections = append(objections, flag+" skips the hook")
	}
	for _, folder := range named.Plugins {
		// The harness also takes an archive, or each plugin in a folder of them.
		path := workdir.Real(s.Where.Abs(folder))
		if !pack.IsPlugin(path) || !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.Kind == switchspec.Plugin && v.Path == path }) {
			objections = append(objections, folder+" cannot be judged; name each plugin's own folder, which holds its manifest")
		}
	}
	return objections
}
