package policy

import (
	"cmp"
	"fmt"
	"log"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/version"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// recorded logs a decision that is about to be acted on. An error withholds the decision.
func (g *Gate) recorded(request decision.Request, result *decision.Result) (*decision.Result, error) {
	entry := g.entry(decision.Input{Skill: result.Skill, Request: request}, result.Decision, "")
	entry.AddCandidates(result.Candidates)
	if err := g.log(entry); err != nil {
		return nil, err
	}
	return result, nil
}

// RecordApproval logs that the user approves a skill's present bytes. After an error, do not store the approval.
func (g *Gate) RecordApproval(skill *facts.Skill, reason string) error {
	input := decision.Input{Skill: skill, Request: decision.Request{Action: "approve"}}
	return g.log(g.entry(input, decision.Decision{Allow: true, PolicyDigest: g.Policy().Digest}, reason))
}

// RecordChange logs that the user withdraws, revokes, removes, restores or trusts something, which is the event.
// It compiles no policy, so that a broken rule does not hold up an incident. After an error, do not loosen anything.
func RecordChange(options Options, event string, subject *facts.Skill, note string) error {
	options.Entrance = event
	g, err := configure(options)
	if err != nil {
		return err
	}
	return g.log(g.entry(decision.Input{Skill: subject, Request: decision.Request{Action: event}}, decision.Decision{Allow: true}, note))
}

// RecordRefusal logs that a load was refused because no decision could be made. name may be empty.
func (g *Gate) RecordRefusal(name string, cause error) {
	g.recordRefusal(decision.ActionLoad, name, cause)
}

// RecordFailure is RecordRefusal for a caller without a gate, since policy that does not load is a common cause.
// If the settings do not load either, there is no log to write to.
func RecordFailure(options Options, name string, cause error) {
	if g, err := configure(options); err == nil {
		g.RecordRefusal(name, cause)
	}
}

func (g *Gate) recordRefusal(action, name string, cause error) {
	var answer decision.Decision
	if g.engine != nil {
		answer.PolicyDigest = g.Policy().Digest
	}
	input := decision.Input{Skill: &facts.Skill{ID: name}, Request: decision.Request{Action: action}}
	if err := g.log(g.entry(input, answer, cause.Error())); err != nil {
		g.warn(err.Error())
	}
}

func (g *Gate) entry(input decision.Input, answer decision.Decision, note string) decisionlog.Entry {
	input.Request = g.complete(input.Request)
	entry := decisionlog.NewEntry(cmp.Or(g.options.Entrance, "library"), version.String(), input, answer, note)
	if bundle := g.config.Bundle(); bundle != nil {
		entry.Labels.Bundle = bundle.Revision
	}
	return entry
}

func (g *Gate) log(entries ...decisionlog.Entry) error {
	if g.config.Log.Mode == config.LogOff {
		return nil
	}
	decisions, err := g.config.DecisionLog()
	if err == nil {
		err = decisions.Append(entries...)
	}
	if err != nil && g.config.Log.Mode == config.LogRequired {
		return fmt.Errorf("refused, because log.mode is required: %w", err)
	}
	if err != nil {
		g.warn(fmt.Sprintf("this decision is not logged: %v (log.dir moves the log, and log.mode: off ends it)", err))
	}
	return nil
}

func (g *Gate) warn(message string) {
	if g.options.Warn != nil {
		g.options.Warn(message)
	} else {
		log.Print("skillvisa: ", message)
	}
}
