// Package hook answers a harness's hook events: it works out which skills an event would load,
// asks the gate about them, and replies in the form that the event expects.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

const (
	// Deadline is when the hook gives up and denies.
	Deadline = 10 * time.Second
	// HarnessTimeout is longer, since most harnesses load the skill when their own time-out passes.
	HarnessTimeout = 30 * time.Second

	logDeadline = 2 * time.Second
	// Cursor sends the whole file that is about to be read.
	maxEventSize = 64 << 20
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

// protocol is how one harness asks and listens.
type protocol struct {
	// parse says what the event would load, and records in the event what it could not read.
	parse func(e *event, getenv func(string) string) request
	// admit returns the reply that leaves the choice to the harness; nil means silence.
	admit func(eventName string, admitted []*decision.Result) any
	// refuse must also serve an event whose name could not be read.
	refuse func(eventName, reason string) any
	// startVariable names the folder in which the session began, if the agent can leave it.
	startVariable string
}

var protocols = map[string]protocol{
	"claude":    {parse: parseClaude, admit: silence, refuse: refuseAsClaude, startVariable: "CLAUDE_PROJECT_DIR"},
	"codex":     {parse: parseCodex, admit: silence, refuse: refuseAsClaude},
	"copilot":   {parse: parseCopilot, admit: silence, refuse: refuseCopilot},
	"cursor":    {parse: parseCursor, admit: admitCursor, refuse: refuseCursor},
	"gemini":    {parse: parseGemini, admit: silence, refuse: refuseGemini, startVariable: "GEMINI_PROJECT_DIR"},
	"skillware": {parse: parseSkillware, admit: admitSkillware, refuse: refuseSkillware},
}

// Harnesses names the harnesses that have a hook.
func Harnesses() []string { return slices.Sorted(maps.Keys(protocols)) }

// outcome is the end of one event. Without a denial or an error, the event passes.
type outcome struct {
	admitted []*decision.Result
	denied   *decision.Result
	err      error
}

// Answer reads one event, writes the reply and returns the exit code. It returns when ctx ends or
// Deadline passes, even if stdin or a file system hangs.
func (h Hook) Answer(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) int {
	protocol, known := protocols[h.Harness]
	if !known {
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
		finished <- h.decide(ctx, protocol, stdin, read)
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
	code := protocol.reply(about.event, end, stdout, stderr)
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

func (h Hook) decide(ctx context.Context, protocol protocol, stdin io.Reader, read chan<- heading) outcome {
	event, err := readEvent(stdin)
	if err != nil {
		return outcome{err: err}
	}
	request := protocol.parse(event, h.Getenv)
	read <- heading{event.optional("hook_event_name"), strings.Join(slices.Concat(request.names, request.folders), " ")}
	if *event.err != nil {
		return outcome{err: *event.err}
	}
	if protocol.startVariable != "" {
		request.dirs = append(request.dirs, h.Getenv(protocol.startVariable))
	}
	return h.judge(ctx, request)
}

func readEvent(stdin io.Reader) (*event, error) {
	content, err := io.ReadAll(io.LimitReader(stdin, maxEventSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the event: %w", err)
	}
	if len(content) > maxEventSize {
		return nil, fmt.Errorf("the event is larger than %d MiB", maxEventSize>>20)
	}
	// PowerShell puts a byte-order mark before what it pipes.
	content, _ = textfile.Decode(content)
	event := &event{err: new(error)}
	if err := json.Unmarshal(content, &event.fields); err != nil || event.fields == nil {
		return nil, errors.New("the event on standard input is not one JSON object")
	}
	return event, nil
}

func (p protocol) reply(eventName string, end outcome, stdout, stderr io.Writer) int {
	var reply any
	code := 0
	switch {
	case end.err != nil:
		cause, _, _ := strings.Cut(end.err.Error(), "\n")
		reason := "skillvisa could not decide, so it refuses: " + escape.Line(shorten(cause, maxErrorLength))
		fmt.Fprintln(stderr, reason)
		reply, code = p.refuse(eventName, reason), exitFailed
	case end.denied != nil:
		reply = p.refuse(eventName, denialReason(end.denied))
	default:
		reply = p.admit(eventName, end.admitted)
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

// silence admits without granting: an explicit "allow" would also skip the user's permission prompt.
func silence(string, []*decision.Result) any { return nil }
