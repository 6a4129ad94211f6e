package switches

import (
	"context"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// verdict is the gate's answer about one copy of a plugin or skill, as one harness knows it.
type verdict struct {
	switchspec.Subject
	decision.Result
	// Loads is true if the harness would load this copy here, but for our switches.
	Loads bool
	// observed is true in observe mode, which switches nothing off, not even what the gate still denies.
	observed bool
}

// denied leaves out a skill that the user may still be asked about. Nothing asks before a plugin starts.
func (v verdict) denied() bool {
	return !v.Decision.Allow && (v.Kind == switchspec.Plugin || !v.Decision.Ask)
}

// isInline is true for a plugin that only the harness's command line names.
func (v verdict) isInline() bool {
	return v.Kind == switchspec.Plugin && strings.HasSuffix(v.ID, "@inline")
}

// Enforce has the gate judge those of the subjects that the harness knows, and applies the verdicts.
func (t Target) Enforce(ctx context.Context, gate *policy.Gate, subjects []*facts.Skill) ([]Change, error) {
	verdicts, err := t.judge(ctx, gate, subjects)
	if err != nil {
		return nil, err
	}
	return t.settle(ctx, gate, verdicts)
}

// settle logs the denial behind each switch that it turns off, and no load that did not happen.
func (t Target) settle(ctx context.Context, gate *policy.Gate, verdicts []verdict) ([]Change, error) {
	changes, err := t.apply(ctx, verdicts)
	for _, change := range changes {
		if change.Action == SwitchedOff && !t.DryRun && err == nil {
			_, err = gate.Judge(ctx, t.request(), change.facts)
		}
	}
	return changes, err
}

// Preview is Enforce as a dry run.
func (t Target) Preview(ctx context.Context, gate *policy.Gate, subjects []*facts.Skill) ([]Change, error) {
	t.DryRun = true
	return t.Enforce(ctx, gate, subjects)
}

func (t Target) judge(ctx context.Context, gate *policy.Gate, subjects []*facts.Skill) (verdicts []verdict, err error) {
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(subject *facts.Skill) bool {
		return !slices.ContainsFunc(subject.Harnesses, func(reach facts.Harness) bool { return reach.Name == t.Harness.Name })
	})
	answers := make([]decision.Decision, len(subjects))
	if err := parallel.ForEachErr(len(subjects), func(i int) (err error) {
		answers[i], err = gate.Decide(ctx, decision.Input{Skill: subjects[i], Request: t.request()})
		return err
	}); err != nil {
		return nil, err
	}
	observing := gate.Policy().Mode == "observe"
	for i, subject := range subjects {
		for _, reach := range subject.Harnesses {
			if reach.Name != t.Harness.Name {
				continue
			}
			v := verdict{switchspec.Subject{Kind: switchspec.Skill, ID: reach.ID, Path: subject.Path}, decision.Result{Skill: subject, Decision: answers[i]}, reach.Active, observing}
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
		if v.InPlugin && slices.ContainsFunc(verdicts, func(p verdict) bool {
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
