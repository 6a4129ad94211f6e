package hook

import (
	"context"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/enforce/switches"
	"github.com/skillvisa/skillvisa/policy"
)

// guardPlugins returns a refusal for a session that began with a denied plugin on.
func (h Hook) guardPlugins(ctx context.Context, step policy.Step) (string, error) {
	if h.Open == nil || !step.Start && !step.Prompt {
		return "", nil
	}
	// The last folder is the one in which the session began, whose settings chose its plugins.
	step.Dirs = step.Dirs[len(step.Dirs)-1:]
	where, err := workdir.Find(step.Dirs[0])
	if err != nil {
		return "", err
	}
	return switches.Session{
		Target: switches.Target{Where: where, Harness: harness.Named(h.Harness)},
		ID:     step.Session, Starting: step.Start, Process: h.Parent.ID, Arguments: step.Arguments,
		Open: func() (*policy.Gate, error) { return h.Open(step) },
	}.Guard(ctx)
}

// restartReply can only tell the user as a session starts, since that cannot be refused.
func restartReply(spec *hookspec.Hook, asked hookspec.Request, text string) hookspec.Object {
	if asked.Moment == hookspec.SessionStart {
		return tell(spec, escape.Line(text), false)
	}
	return spec.Refuse(asked.Event, escape.Line(text))
}
