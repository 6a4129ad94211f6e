// Package hook answers a harness's hook events: it works out which skills an event would load,
// asks the gate about them, and replies in the form that the event expects.
package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

const (
	// Deadline is when the hook gives up and denies. It comes before the harness's own time-out.
	Deadline = 10 * time.Second

	logDeadline = 2 * time.Second
	// Every harness reads this exit code, with a message, as a refusal.
	exitFailed = 2
)

// Hook answers the events of one harness.
type Hook struct {
	Harness string
	// Dir is the working folder for an event that names none.
	Dir    string
	Getenv func(string) string
	// Check is the gate, as policy.CheckStep is.
	Check func(context.Context, policy.Step) ([]*decision.Result, error)
	// Failed hears of each refusal that the gate did not decide, and so did not log. name may be empty.
	Failed func(name string, cause error)
}

// Harnesses names the harnesses that have a hook.
func Harnesses() []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(harness.Names())), func(name string) bool { return harness.Named(name).Hook == nil })
}

// outcome is the end of one event. Without a denial or an error, the event passes.
type outcome struct {
	admitted []*decision.Result
	denied   *decision.Result
	err      error
}

// Answer reads one event, writes the reply and returns the exit code. It returns when ctx ends or
// Deadline passes, even if stdin or a file system hangs.
func (h Hook) Answer(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) int {
	spec := harness.Named(h.Harness).Hook
	if spec == nil {
		fmt.Fprintf(stderr, "skillvisa has no hook for %q\n", h.Harness)
		return exitFailed
	}
	ctx, cancel := context.WithTimeout(ctx, Deadline)
	defer cancel()

	read, finished := make(chan heading, 1), make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				finished <- outcome{err: fmt.Errorf("internal error: %v", cause)}
			}
		}()
		finished <- h.decide(ctx, spec, stdin, read)
	}()

	var end outcome
	select {
	case end = <-finished:
	case <-ctx.Done():
		end.err = fmt.Errorf("no decision in time: %w", ctx.Err())
	}
	var about heading
	select {
	case about = <-read:
	default:
	}
	code := writeReply(spec, about.event, end, stdout, stderr)
	if end.err != nil {
		h.reportFailure(about.skill, end.err)
	}
	return code
}

// heading is what is known of an event before it is judged.
type heading struct{ event, skill string }

// reportFailure does not wait long, as what made the hook fail may hang the log too.
func (h Hook) reportFailure(name string, cause error) {
	reported := make(chan struct{})
	go func() {
		defer close(reported)
		h.Failed(name, cause)
	}()
	select {
	case <-reported:
	case <-time.After(logDeadline):
	}
}

func (h Hook) decide(ctx context.Context, spec *hookspec.Hook, stdin io.Reader, read chan<- heading) outcome {
	event, err := hookspec.ReadEvent(stdin)
	if err != nil {
		return outcome{err: err}
	}
	request := spec.Parse(event)
	read <- heading{event.Optional("hook_event_name"), strings.Join(slices.Concat(request.Names, request.Folders), " ")}
	if err := event.Err(); err != nil {
		return outcome{err: err}
	}
	if spec.StartVariable != "" {
		request.Dirs = append(request.Dirs, h.Getenv(spec.StartVariable))
	}
	return h.judge(ctx, request)
}

func writeReply(spec *hookspec.Hook, eventName string, end outcome, stdout, stderr io.Writer) int {
	var reply any
	code := 0
	switch {
	case end.err != nil:
		cause, _, _ := strings.Cut(redact.Text(end.err.Error()), "\n")
		reason := "skillvisa could not decide, so it refuses: " + escape.Line(shorten(cause, maxErrorLength))
		fmt.Fprintln(stderr, reason)
		reply, code = spec.Refuse(eventName, reason), exitFailed
	case end.denied != nil:
		if end.denied.Decision.Ask && spec.Ask != nil {
			reply = spec.Ask(eventName, question(end.denied))
		}
		if reply == nil {
			reply = spec.Refuse(eventName, denialReason(end.denied))
		}
	case spec.Admit != nil:
		var skills []*facts.Skill
		for _, result := range end.admitted {
			skills = append(skills, result.Skill)
		}
		reply = spec.Admit(eventName, skills)
	}
	if reply == nil {
		return code
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(reply); err != nil {
		fmt.Fprintln(stderr, "skillvisa could not write its answer:", err)
		return exitFailed
	}
	return code
}
