package policy

import (
	"context"
	"encoding/json"

	"github.com/skillvisa/skillvisa/policy/decision"
)

// Visa is proof of an allow decision. Only the gate makes one, and the launcher takes nothing else.
type Visa struct {
	// input is encoded, so that no caller can change what was judged.
	input    []byte
	decision decision.Decision
}

// Admit decides on a run of facts that the caller supplies, and records the decision. The Visa is nil unless the decision allows.
// For a skill, AdmitRun also finds the facts.
func (g *Gate) Admit(ctx context.Context, input decision.Input) (*Visa, decision.Decision, error) {
	input.Request.Action = decision.ActionRun
	input.Request = g.complete(input.Request)
	answer, err := g.Decide(ctx, input)
	if err == nil {
		err = g.log(g.entry(input, answer, ""))
	}
	if err != nil {
		return nil, decision.Decision{}, err
	}
	visa, err := newVisa(input, answer)
	return visa, answer, err
}

// newVisa returns nil for a denial.
func newVisa(input decision.Input, answer decision.Decision) (*Visa, error) {
	encoded, err := json.Marshal(input)
	if err != nil || !answer.Allow {
		return nil, err
	}
	return &Visa{input: encoded, decision: answer}, nil
}

// Input returns what was judged. ok is false for a Visa that the gate did not make.
func (v *Visa) Input() (input decision.Input, ok bool) {
	ok = v != nil && json.Unmarshal(v.input, &input) == nil
	return input, ok
}

// Decision returns the decision that allowed the run.
func (v *Visa) Decision() decision.Decision { return v.decision }
