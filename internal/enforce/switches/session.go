package switches

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
	"github.com/skillvisa/skillvisa/internal/enforce/settingsfile"
	"github.com/skillvisa/skillvisa/policy"
)

// sessionLife is how long a session's note is kept after it was last written.
const sessionLife = 90 * 24 * time.Hour

// Session is a harness's session, at its start or at a prompt. A plugin that was on when it began has already put its
// text there, and stays on whatever the settings now say. So each session has a note that lists those denied plugins.
type Session struct {
	Target
	// ID is empty if the harness gives none.
	ID string
	// Starting is true at the start, when an earlier clean note no longer counts.
	Starting bool
	// Process tells the harness's process from any other, if it is known. A plugin stays loaded there for the next session.
	Process string
	// Arguments are the harness's, which can name more plugins.
	Arguments []string
	// Open gives the gate. Most prompts need none.
	Open func() (*policy.Gate, error)
}

// Guard switches denied plugins off, and puts back what passes. It returns a refusal if the session must not go on.
func (s Session) Guard(ctx context.Context) (refusal string, err error) {
	if s.Harness.Switches == nil {
		return "", nil
	}
	s.record = s.Harness.SwitchRecord(s.Where, false)
	tainted, noted := s.readNote("session", s.ID)
	if s.Starting && noted && len(tainted) == 0 {
		// If this start cannot be judged, the next prompt must not pass on the strength of an earlier one.
		_ = os.Remove(s.notePath("session", s.ID))
	}
	if s.Harness.Switches.Daemon {
		s.Process = ""
	}
	if s.Starting || !noted {
		earlier, _ := s.readNote("process", s.Process)
		tainted = append(tainted, earlier...)
	}
	if noted && len(tainted) == 0 && !s.Starting {
		return "", nil
	}
	gate, verdicts, err := s.judgePlugins(ctx)
	if err != nil || gate == nil && len(tainted) == 0 {
		return "", err
	}
	preview := s.Target
	preview.DryRun = true
	changes, err := preview.apply(ctx, verdicts)
	if err != nil {
		return "", err
	}
	// Copilot runs the hooks of a session's start and first prompt at once. The other one notes a plugin before it switches it off.
	meanwhile, _ := s.readNote("session", s.ID)
	tainted = append(tainted, meanwhile...)
	// Only a plugin that now passes frees the session. One that was removed has still left its text.
	tainted = slices.DeleteFunc(tainted, func(id string) bool {
		copies := slices.DeleteFunc(slices.Clone(verdicts), func(v verdict) bool { return v.Kind != switchspec.Plugin || v.ID != id })
		return len(copies) > 0 && !slices.ContainsFunc(copies, verdict.denied)
	})
	for _, change := range changes {
		if change.Kind == switchspec.Plugin && change.wasOn {
			tainted = append(tainted, change.ID)
		}
	}
	slices.Sort(tainted)
	tainted = slices.Compact(tainted)

	// Without its note, the next prompt would find the plugin off and pass. So it is then left on.
	failure := s.writeNote("session", s.ID, tainted)
	if len(tainted) > 0 {
		_ = s.writeNote("process", s.Process, tainted)
	}
	if failure == nil || len(tainted) == 0 {
		changes, failure = s.settle(ctx, gate, verdicts)
	}
	if len(tainted) == 0 {
		// A hook may be unable to write, as in a harness's sandbox. No denied plugin is on, so that refuses nothing.
		return "", nil
	}
	if !s.Starting {
		s.logRefusal(ctx, gate, tainted, verdicts, changes)
	}
	return s.refusal(tainted, changes, failure), nil
}

// logRefusal has an entry made for each plugin, unless switching it off just made one. The prompt is refused whether or not that works.
func (s Session) logRefusal(ctx context.Context, gate *policy.Gate, tainted []string, verdicts []verdict, changes []Change) {
	if gate == nil {
		var err error
		if gate, err = s.Open(); err != nil {
			return
		}
	}
	for _, id := range tainted {
		i := slices.IndexFunc(verdicts, func(v verdict) bool { return v.Kind == switchspec.Plugin && v.ID == id && v.denied() })
		switch {
		case i < 0:
			gate.RecordRefusal(id, errors.New("the plugin was denied and on when the session began"))
		case !slices.ContainsFunc(changes, func(c Change) bool { return c.Subject == verdicts[i].Subject && c.Action == SwitchedOff }):
			_, _ = gate.Judge(ctx, s.request(), verdicts[i].Skill)
		}
	}
}

// judgePlugins also judges the skills that are hidden now, so that an allowed one comes back. The gate is nil if there is nothing to judge.
func (s Session) judgePlugins(ctx context.Context) (*policy.Gate, []verdict, error) {
	recorded, _, err := readRecord(s.record)
	if err != nil {
		return nil, nil, err
	}
	var hidden []string
	for _, file := range recorded {
		for _, e := range file.Edits {
			if e.Subject.Kind == switchspec.Skill {
				hidden = append(hidden, e.Subject.ID)
			}
		}
	}
	machine, err := harness.New(s.Where, s.Harness.Name, nil)
	if err != nil || len(recorded) == 0 && !machine.HasPlugins() && len(s.Harness.ReadArguments(s.Arguments).Plugins) == 0 {
		return nil, nil, err
	}
	gate, err := s.Open()
	if err != nil {
		return nil, nil, err
	}
	subjects, err := gate.Auditor().Plugins(ctx, hidden...)
	if err != nil {
		return nil, nil, err
	}
	verdicts, err := s.judge(ctx, gate, subjects)
	return gate, verdicts, err
}

func (s Session) refusal(tainted []string, changes []Change, failure error) string {
	text := fmt.Sprintf("skillvisa denied the plugin %s, which was on when this session began, so it refuses each prompt here.", strings.Join(tainted, ", "))
	stuck := slices.IndexFunc(changes, Change.StaysOn)
	if stuck >= 0 {
		failure = errors.New(changes[stuck].Reason)
	}
	if failure != nil {
		text += fmt.Sprintf(" It could not be switched off (%v). Switch it off yourself, then", failure)
	} else {
		text += " It is switched off now:"
	}
	return fmt.Sprintf("%s restart %s with a new session. To see why, and how to allow it: skillvisa explain %s", text, s.Harness.Name, escape.ShellWord(tainted[0]))
}

func (s Session) notePath(kind, id string) string {
	if id == "" || s.record == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(s.record), "skillvisa-sessions", fmt.Sprintf("v1-%s-%.16x", kind, sha256.Sum256([]byte(id))))
}

// readNote returns the plugins that a note lists, one to a line.
func (s Session) readNote(kind, id string) (plugins []string, found bool) {
	content, _ := settingsfile.Read(s.notePath(kind, id))
	return strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' }), content != nil
}

func (s Session) writeNote(kind, id string, plugins []string) error {
	path := s.notePath(kind, id)
	if path == "" {
		return errors.New("there is no way to remember this session")
	}
	others, _ := os.ReadDir(filepath.Dir(path))
	for _, other := range others {
		// A clean note only saves time, so it need not last.
		if info, err := other.Info(); err == nil && (time.Since(info.ModTime()) > sessionLife || info.Size() == 0 && time.Since(info.ModTime()) > 24*time.Hour) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), other.Name()))
		}
	}
	return atomicfile.Write(path, []byte(strings.Join(plugins, "\n")), 0o600)
}
