// Package switches makes denials hold where no hook can: it turns denied plugins off and hides denied
// skills in a harness's own settings, and puts back what it changed once they pass.
package switches

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs/dirlock"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
	"github.com/skillvisa/skillvisa/internal/enforce/settingsfile"
)

// Target says whose settings are meant.
type Target struct {
	Where   workdir.Place
	Harness *harness.Harness
	// Managed takes the administrator's settings, and not the user's.
	Managed bool
	DryRun  bool
	// Launching is true if the harness is about to start here, so that this project counts above the others.
	Launching bool

	restoring bool
	record    string
}

// Action is what became of a subject.
type Action string

// The actions.
const (
	SwitchedOff Action = "switched_off"
	// Off is for one that was off before the run.
	Off      Action = "off"
	Restored Action = "restored"
	// LeftOn is for one that no setting within reach turns off.
	LeftOn Action = "left_on"
	// Failed is for one whose settings file cannot be read or written.
	Failed Action = "failed"
)

// Change tells of one denied subject, or of one that no longer is.
type Change struct {
	Harness string `json:"harness"`
	switchspec.Subject
	Action Action `json:"action"`
	File   string `json:"file"`
	// Rules are those that deny it.
	Rules []string `json:"rules"`
	// Reason explains LeftOn and Failed.
	Reason string `json:"reason"`

	facts *facts.Skill
	// wasOn is true for a denied subject that a session would have loaded before the run.
	wasOn bool
}

// StaysOn reports whether this is a denied plugin that would still start.
func (c Change) StaysOn() bool {
	return c.Kind == switchspec.Plugin && c.wasOn && (c.Action == LeftOn || c.Action == Failed)
}

// Harnesses lists those that have switches.
func Harnesses() []*harness.Harness {
	return slices.DeleteFunc(slices.Clone(harness.All()), func(h *harness.Harness) bool { return h.Switches == nil })
}

// Present lists those of them that are on this machine. Settings for another would make it look installed, and without a hook.
func Present(where workdir.Place) []*harness.Harness {
	machine := harness.Machine{Place: where}
	return slices.DeleteFunc(Harnesses(), func(h *harness.Harness) bool { return !machine.Detected(h, false) })
}

// Restore puts back all that was changed, in every project.
func (t Target) Restore(ctx context.Context) ([]Change, error) {
	t.restoring = true
	return t.apply(ctx, nil)
}

// apply brings the settings into line with the verdicts.
func (t Target) apply(ctx context.Context, verdicts []verdict) (changes []Change, err error) {
	if t.Harness.Switches == nil {
		return nil, nil
	}
	t.record = t.Harness.SwitchRecord(t.Where, t.Managed)
	recorded, interrupted, err := readRecord(t.record)
	if err != nil {
		return nil, err
	}
	// Most runs change nothing, and need neither the lock nor the right to write.
	if p := t.plan(recorded, verdicts); t.DryRun || !interrupted && len(p.unsettled()) == 0 {
		return p.changes, nil
	}
	err = dirlock.With(ctx, filepath.Dir(t.record), func() error {
		recorded, _, err := readRecord(t.record)
		if err != nil {
			return err
		}
		p := t.plan(recorded, verdicts)
		changes = p.changes
		return p.write(recorded)
	})
	if err != nil {
		return nil, err
	}
	return changes, nil
}

func (p *plan) unsettled() []*file { return slices.DeleteFunc(slices.Clone(p.files), (*file).settled) }

// write stores its intent, then the settings, and then what it did. One file's failure does not stop the others.
func (p *plan) write(recorded []fileRecord) error {
	perm := fs.FileMode(0o600)
	if p.Managed {
		perm = 0o644
	}
	files := p.unsettled()
	contents, pending := make([][]byte, len(files)), make([]fileRecord, len(files))
	for i, f := range files {
		var err error
		if contents[i], pending[i], err = f.edited(); err != nil {
			return err
		}
	}
	if err := writeRecord(p.record, perm, recorded, pending); err != nil {
		return err
	}
	var failures []error
	for i, f := range files {
		path, err := f.target()
		if err == nil && digest(contents[i]) != digest(f.content) {
			err = settingsfile.Replace(path, f.content, contents[i], perm)
		}
		if failures = append(failures, err); err == nil {
			recorded = append(slices.DeleteFunc(recorded, func(old fileRecord) bool { return old.Path == f.old.Path }), pending[i])
		}
	}
	return errors.Join(append(failures, writeRecord(p.record, perm, recorded, nil))...)
}
