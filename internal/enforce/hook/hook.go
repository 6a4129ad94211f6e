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
	// Confiner is asked only about a command that starts a skill's script.
	Confiner Confiner
	// Open is policy.OpenStep. If it is nil, a session's plugins are not judged.
	Open func(policy.Step) (*policy.Gate, error)
	// Denied is policy.DeniedNames.
	Denied func(context.Context, policy.Step) []string
	// Failed hears of each refusal that the gate did not decide, and so did not log. session and name may be empty.
	Failed func(session, name string, cause error)
	// Subcommand names the command of skillvisa that the arguments select, as in "trust add". It is empty for none.
	Subcommand func(arguments []string) string
	Parent     Process
	// StateDir holds what is remembered of each session. If it is empty, nothing is.
	StateDir string
}

// Harnesses names the harnesses that have a hook.
func Harnesses() []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(harness.Names())), func(name string) bool { return harness.Named(name).Hook == nil })
}

// outcome is the end of one event. Without a denial or an error, the event passes.
type outcome struct {
	results []*decision.Result
	denied  *decision.Result
	// mayAsk is false where nobody could answer a question.
	mayAsk bool
	// hidden names the skills to keep from a session that starts.
	hidden []string
	// command, if set, is to run in the place of the one that was given, and rewrite is the reply that says so.
	command string
	rewrite hookspec.Object
	// restart is the refusal of a session that began with a denied plugin on.
	restart string
	err     error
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

	read, finished := make(chan hookspec.Request, 1), make(chan outcome, 1)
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
	var asked hookspec.Request
	select {
	case asked = <-read:
	default:
	}
	code := h.writeReply(spec, asked, end, stdout, stderr)
	if end.err != nil {
		h.reportFailure(asked, end.err)
	}
	return code
}

// reportFailure does not wait long, as what made the hook fail may hang the log too.
func (h Hook) reportFailure(asked hookspec.Request, cause error) {
	reported := make(chan struct{})
	go func() {
		defer close(reported)
		h.Failed(asked.Session, strings.Join(slices.Concat(asked.Names, asked.Folders), " "), cause)
	}()
	select {
	case <-reported:
	case <-time.After(logDeadline):
	}
}

func (h Hook) decide(ctx context.Context, spec *hookspec.Hook, stdin io.Reader, read chan<- hookspec.Request) outcome {
	event, err := hookspec.ReadEvent(stdin)
	if err != nil {
		return outcome{err: err}
	}
	request := spec.Parse(event)
	read <- request
	if err := event.Err(); err != nil {
		return outcome{err: err}
	}
	if spec.StartVariable != "" {
		request.Dirs = append(request.Dirs, h.Getenv(spec.StartVariable))
	}
	end := h.judge(ctx, spec, request)
	if end.command != "" {
		end.rewrite = spec.Rewrite(event, end.command)
	}
	return end
}

func (h Hook) writeReply(spec *hookspec.Hook, asked hookspec.Request, end outcome, stdout, stderr io.Writer) int {
	var reply hookspec.Object
	code := 0
	switch {
	case end.err != nil:
		cause, _, _ := strings.Cut(redact.Text(end.err.Error()), "\n")
		reason := "skillvisa could not decide, so it refuses: " + escape.Line(shorten(cause, maxErrorLength))
		fmt.Fprintln(stderr, reason)
		reply, code = spec.Refuse(asked.Event, reason), exitFailed
	case end.restart != "":
		reply = restartReply(spec, asked, end.restart)
	case end.denied != nil:
		reply = refusal(spec, asked, end)
	default:
		reply = h.admission(spec, asked, end)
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
