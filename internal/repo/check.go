package repo

import (
	"context"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Judge asks policy about a command. It is the gate's Decide.
type Judge func(context.Context, decision.Input) (decision.Decision, error)

// Judged is a command with policy's decision about it.
type Judged struct {
	Command  *facts.Command    `json:"command"`
	Decision decision.Decision `json:"decision"`
}

// Check is the state of all of a repository's commands.
type Check struct {
	// OK is true if nothing has drifted, is denied, or could not be read.
	OK       bool            `json:"ok"`
	Drifted  int             `json:"drifted"`
	Denied   int             `json:"denied"`
	Commands []Judged        `json:"commands"`
	Problems []facts.Problem `json:"problems"`
}

// audit asks about a command that is not about to be started.
func (judge Judge) audit(ctx context.Context, command *facts.Command) (Judged, error) {
	answer, err := judge(ctx, decision.Input{Command: command, Request: decision.Request{Action: decision.ActionAudit}})
	return Judged{command, answer}, err
}

// Check judges every command that the lock or the files give.
func (r *Repository) Check(ctx context.Context, judge Judge) (*Check, error) {
	if !r.Locked() {
		return nil, ErrNoLock
	}
	check := &Check{Commands: []Judged{}, Problems: r.Survey.Problems}
	for _, entry := range r.Entries {
		judged, err := judge.audit(ctx, r.Facts(entry))
		if err != nil {
			return nil, err
		}
		check.Commands = append(check.Commands, judged)
		if len(entry.Changes) > 0 {
			check.Drifted++
		}
		if !judged.Decision.Allow {
			check.Denied++
		}
	}
	check.OK = check.Drifted+check.Denied+len(r.Unreadable()) == 0
	return check, nil
}
