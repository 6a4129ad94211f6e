package verify

import (
	"fmt"
	"slices"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Statuses of an outcome.
const (
	Passed   = "passed"
	Failed   = "failed"
	Declined = "declined"
	Skipped  = "skipped"
)

// Outcome is what came of one capability.
type Outcome struct {
	Capability string `json:"capability"`
	Component  string `json:"component"`
	Status     string `json:"status"`
	Reason     string `json:"reason"`
	// Command and Decision are nil if it did not get that far.
	Command  *facts.Command     `json:"command"`
	Decision *decision.Decision `json:"decision"`
	// Limits are the banner's lines on what was applied.
	Limits   []string         `json:"limits"`
	Runs     []process.Result `json:"runs"`
	PassRate float64          `json:"pass_rate"`
}

func (o *Outcome) interrupted() bool {
	return len(o.Runs) > 0 && o.Runs[len(o.Runs)-1].Interrupted
}

func fails(run process.Result) bool { return run.ExitCode != 0 || run.Interrupted }

func (o *Outcome) passCount() int {
	return len(slices.DeleteFunc(slices.Clone(o.Runs), fails))
}

func (o *Outcome) meanTime() time.Duration {
	var total time.Duration
	for _, run := range o.Runs {
		total += run.Duration
	}
	return (total / time.Duration(len(o.Runs))).Round(time.Millisecond)
}

// conclude sets the status. refusal is why the last start did not happen, if it did not.
func (o *Outcome) conclude(refusal error) {
	if len(o.Runs) > 0 {
		o.PassRate = float64(o.passCount()) / float64(len(o.Runs))
	}
	failed := slices.IndexFunc(o.Runs, fails)
	switch {
	case failed >= 0:
		o.Status, o.Reason = Failed, describeFailure(o.Runs[failed], o.Command)
	case refusal != nil:
		o.Status, o.Reason = Declined, refusal.Error()
	default:
		o.Status, o.Reason = Passed, "it took "+o.meanTime().String()
	}
	if slices.ContainsFunc(o.Runs, func(run process.Result) bool { return run.OutputHeld }) {
		o.Reason += "; a process that it started is still running and holds its output"
	}
}

func describeFailure(run process.Result, command *facts.Command) string {
	reason := fmt.Sprintf("it exited with %d", run.ExitCode)
	switch {
	case run.Interrupted:
		return "it was interrupted"
	case run.TimedOut:
		reason = "it timed out"
	case run.Signal != "":
		reason = "a signal ended it (" + run.Signal + ")"
	}
	reason += " after " + run.Duration.Round(time.Millisecond).String()
	if command.Environment == discover.CI {
		reason += "; it is a ci command and may lack runner context (services, secrets, earlier steps), so this does not show a wrong resolution"
	}
	if command.Launch.Confined {
		reason += "; it was confined, and may need more than it declares"
	}
	return reason
}
