// Package launch starts a skill's script or a repository's command, and only on a visa.
//
// A launch has two steps. Prepare sets the sandbox up and starts nothing, so that policy
// can be told the level that was really reached. Run takes the visa that policy then gave.
package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/proxy"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

var errWrongVisa = errors.New("the visa is not for this launch")

const privatePrefix = "skillvisa-run-"

// Prepared is a launch that lacks only its visa. It must be closed.
type Prepared struct {
	box     *sandbox.Box
	private string
	// file is the skill's script, and program what starts it, unless it starts by itself.
	file, program string
	// access is nil for a command that is meant to run unconfined.
	access  *facts.Access
	project string
	// readable lists the further paths that may be read.
	readable []string
	// unset names the granted variables that have no value, and values holds those of the others.
	unset, values []string
	// absent lists the settings files that a writable project did not have.
	absent []string
	// writable lists the paths that flags and grants let a script write, and missing those of its paths that are not there.
	writable, missing []string
	// nested lists the settings that the writable folders held below their tops.
	nested []string
	// script is nil for a command, and copy says where its files are for this run.
	script *Script
	copy   privateCopy
	// assigned names the variables that an agent's command sets itself.
	assigned []string
	// input, if set, replaces the caller's standard input.
	input io.Reader

	isSubject func(decision.Input) bool
	recheck   func() error
	ran       bool

	mutex   sync.Mutex
	notices io.Writer
	refused []proxy.Refusal
}

// Applied describes the confinement that is in place.
func (p *Prepared) Applied() sandbox.Applied { return p.box.Applied }

// Sandbox is Applied as policy sees it.
func (p *Prepared) Sandbox() decision.Sandbox { return ForPolicy(p.box.Applied) }

// ForPolicy reduces a description of confinement to its level and the names of its gaps.
func ForPolicy(applied sandbox.Applied) decision.Sandbox {
	reduced := decision.Sandbox{Level: applied.Level, Gaps: []string{}, Fallbacks: applied.Fallbacks}
	for _, gap := range applied.Gaps {
		reduced.Gaps = append(reduced.Gaps, gap.Name)
	}
	return reduced
}

// Run starts the program and waits for it and its descendants to end. An error means that nothing started.
func (p *Prepared) Run(ctx context.Context, visa *policy.Visa, options process.Options) (process.Result, error) {
	if err := p.honour(visa); err != nil {
		return process.Result{}, err
	}
	if p.recheck != nil {
		if err := p.recheck(); err != nil {
			return process.Result{}, err
		}
	}
	p.ran = true
	if p.input != nil {
		options.Stdin = p.input
	}
	if options.Stderr != nil {
		p.notices = &sharedWriter{to: options.Stderr}
		options.Stderr = p.notices
	}
	result, err := p.box.Run(ctx, options)
	if err == nil {
		p.setNewSettingsAside()
		p.nameNewNested()
		p.settleFiles()
	}
	return result, err
}

// honour accepts only a visa for this very subject, access and sandbox.
func (p *Prepared) honour(visa *policy.Visa) error {
	judged, ok := visa.Input()
	request, applied := judged.Request, p.Sandbox()
	switch {
	case p.ran:
		return errors.New("this launch has already run")
	case !ok || !p.isSubject(judged):
		return errWrongVisa
	case request.Sandbox.Level != applied.Level || !slices.Equal(request.Sandbox.Gaps, applied.Gaps):
		return fmt.Errorf("%w: policy was told of another sandbox", errWrongVisa)
	case p.access != nil && !sameAccess(request.Access, *p.access):
		return fmt.Errorf("%w: policy was told of other access", errWrongVisa)
	}
	return nil
}

// Close ends the sandbox and removes the private folder.
func (p *Prepared) Close() {
	if p.box != nil {
		p.box.Close()
	}
	if p.private == "" || os.RemoveAll(p.private) == nil {
		return
	}
	// The program may have left folders that cannot be listed or changed.
	_ = filepath.WalkDir(p.private, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(p.private)
}

// prepare makes the private folder, has build fill in a spec, and sets the sandbox up.
func (p *Prepared) prepare(build func() (sandbox.Spec, error)) (_ *Prepared, err error) {
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	if p.private, err = os.MkdirTemp("", privatePrefix); err != nil {
		return nil, fmt.Errorf("cannot make a private folder: %w; set TMPDIR to a writable folder", err)
	}
	if p.private, err = filepath.Abs(p.private); err != nil {
		return nil, err
	}
	p.private = workdir.Real(p.private)
	spec, err := build()
	if err != nil {
		return nil, err
	}
	spec.Scratch, spec.Refused = p.scratch(""), p.noteRefusal
	spec.Net, spec.Exec = p.access.Net, p.access.Exec
	if !spec.Own {
		p.program = spec.Program
	}
	if p.box, err = sandbox.Prepare(spec); err != nil {
		return nil, err
	}
	p.nameSettingsGap()
	return p, nil
}

func (p *Prepared) scratch(name string) string { return filepath.Join(p.private, "scratch", name) }

func (p *Prepared) noteRefusal(refusal proxy.Refusal) {
	refusal.Target = p.blank(refusal.Target)
	p.mutex.Lock()
	p.refused = append(p.refused, refusal)
	p.mutex.Unlock()
	p.notify(p.describeRefusal(refusal))
}

// sharedWriter lets notices and the program's own errors go to one place.
type sharedWriter struct {
	mutex sync.Mutex
	to    io.Writer
}

func (w *sharedWriter) Write(chunk []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.to.Write(chunk)
}
