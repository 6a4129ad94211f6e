package switches

import (
	"context"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Verdict is the gate's answer about one copy of a plugin or skill, as one harness knows it.
type Verdict struct {
	switchspec.Subject
	decision.Result
	// Loads is true if the harness would load this copy here, but for our switches.
	Loads bool
}

// denied leaves out a skill that the user may still be asked about. Nothing asks before a plugin starts.
func (v Verdict) denied() bool {
	return !v.Decision.Allow && (v.Kind == switchspec.Plugin || !v.Decision.Ask)
}

// Judge asks the gate about every plugin and skill of the harness, without logging loads that did not happen.
func (t Target) Judge(ctx context.Context, gate *policy.Gate) ([]Verdict, error) {
	subjects, _, err := gate.Auditor().Audit(ctx)
	if err != nil {
		return nil, err
	}
	return t.judge(ctx, gate, subjects)
}

func (t Target) judge(ctx context.Context, gate *policy.Gate, subjects []*facts.Skill) (verdicts []Verdict, err error) {
	answers := make([]decision.Decision, len(subjects))
	if err := parallel.ForEachErr(len(subjects), func(i int) (err error) {
		answers[i], err = gate.Decide(ctx, decision.Input{Skill: subjects[i], Request: t.request()})
		return err
	}); err != nil {
		return nil, err
	}
	for i, subject := range subjects {
		for _, reach := range subject.Harnesses {
			if reach.Name != t.Harness.Name {
				continue
			}
			v := Verdict{switchspec.Subject{Kind: switchspec.Skill, ID: reach.ID, Path: subject.Path}, decision.Result{Skill: subject, Decision: answers[i]}, reach.Active}
			if subject.IsPlugin() {
				v.Kind = switchspec.Plugin
			} else {
				v.InPlugin = subject.Plugin.ID != ""
			}
			v.Loads = v.Loads && (subject.Plugin.ID == "" || subject.Plugin.Enabled)
			verdicts = append(verdicts, v)
		}
	}
	// A plugin takes its skills with it.
	for i, v := range verdicts {
		if v.InPlugin && slices.ContainsFunc(verdicts, func(p Verdict) bool {
			return p.Kind == switchspec.Plugin && p.ID == v.Skill.Plugin.ID && p.Loads && p.denied()
		}) {
			verdicts[i].Loads = false
		}
	}
	return verdicts, nil
}

func (t Target) request() decision.Request {
	return decision.Request{Action: decision.ActionLoad, Harness: t.Harness.Name}
}

// Log records the denial behind each switch that was just turned off.
func (t Target) Log(ctx context.Context, gate *policy.Gate, changes []Change) error {
	for _, change := range changes {
		if change.Action == SwitchedOff {
			if _, err := gate.Judge(ctx, t.request(), change.facts); err != nil {
				return err
			}
		}
	}
	return nil
}
