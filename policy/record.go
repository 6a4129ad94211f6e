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

// record sees each decision that is acted on before it is returned. An error withholds the decision.
func (g *Gate) record(input decision.Input, result *decision.Result) error {
	entry := g.entry(input, result.Decision, "")
	entry.AddCandidates(result.Candidates)
	return g.log(entry)
}

// RecordApproval logs that the user approves a skill's present bytes. After an error, do not store the approval.
func (g *Gate) RecordApproval(skill *facts.Skill, reason string) error {
	input := decision.Input{Skill: skill, Request: decision.Request{Action: "approve"}}
	return g.log(g.entry(input, decision.Decision{Allow: true, PolicyDigest: g.Policy().Digest}, reason))
}

// RecordRefusal logs that a load was refused because no decision could be made. name may be empty.
func (g *Gate) RecordRefusal(name string, cause error) {
	input := decision.Input{Skill: &facts.Skill{ID: name}, Request: decision.Request{Action: decision.ActionLoad}}
	if err := g.log(g.entry(input, decision.Decision{PolicyDigest: g.Policy().Digest}, cause.Error())); err != nil {
		g.warn(err.Error())
	}
}

func (g *Gate) entry(input decision.Input, answer decision.Decision, note string) decisionlog.Entry {
	input.Request = g.complete(input.Request)
	return decisionlog.NewEntry(cmp.Or(g.options.Entrance, "library"), version.String(), input, answer, note)
}

func (g *Gate) log(entry decisionlog.Entry) error {
	if g.config.Log.Mode == config.LogOff {
		return nil
	}
	decisions, err := g.config.DecisionLog()
	if err == nil {
		err = decisions.Append(entry)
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
