package hookinstall

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/enforce/settingsfile"
)

// Status is the state of one installed hook, or of a settings file that could hold one.
type Status struct {
	Target
	File string
	// Proven names the events on which the hook refused a throw-away skill.
	Proven []string
	// Disabled is true if a setting keeps the harness from running the hook at all.
	Disabled bool
	// Failures say how a hook that was tried went wrong; Warnings, why one may not protect.
	Failures, Warnings []string
}

// Inspector examines the hooks on this machine.
type Inspector struct {
	Where workdir.Place
	// Binary is the running skillvisa.
	Binary string
	// Sites are the folders of Python packages in which to look for the Skillware guard.
	Sites []string
	// ReadOnly leaves the hooks untried, so that nothing is run or logged.
	ReadOnly bool
}

// NewInspector describes this program and the Python environments at hand.
func NewInspector(where workdir.Place) (Inspector, error) {
	binary, err := ownBinary()
	return Inspector{Where: where, Binary: binary, Sites: pythonSites(where)}, err
}

// Inspect finds the installed hooks of a harness, and has each refuse a throw-away skill.
func (in Inspector) Inspect(ctx context.Context, h *harness.Harness) (statuses []Status) {
	if h.Python {
		return in.inspectGuards(ctx, h)
	}
	for _, scope := range []hookspec.Scope{hookspec.Managed, hookspec.User, hookspec.Project} {
		for _, path := range h.Hook.Files(in.Where)[scope] {
			status := Status{Target: Target{Where: in.Where, Harness: h, Scope: scope}, File: path}
			if path != "" && in.inspectFile(ctx, layout{h.Hook}, &status) {
				statuses = append(statuses, status)
			}
		}
	}
	return statuses
}

// inspectFile reports whether there is anything to say about the file.
func (in Inspector) inspectFile(ctx context.Context, layout layout, status *Status) bool {
	content, err := settingsfile.Read(status.File)
	if err != nil {
		status.warn("%v", err)
		return true
	}
	document, err := settingsfile.Parse(status.File, content, layout.Comments)
	if err != nil {
		status.warn("%v; no hook in it can run until it is repaired", err)
		return true
	}
	entries := layout.entries(document, Command{Binary: in.Binary, Harness: status.Harness.Name})
	if len(entries) == 0 {
		return false
	}
	if !layout.complete(entries, entries[0].command) {
		status.warn("an event or a fail-closed option is missing or was changed; %s", status.remedy())
	}
	for _, setting := range status.switchedOff() {
		status.Disabled = true
		status.warn("%s", setting)
	}
	for _, entry := range entries {
		if i := slices.IndexFunc(layout.Triggers, func(t hookspec.Trigger) bool { return t.Event == entry.event }); i >= 0 {
			in.prove(ctx, entry.command, layout.Triggers[i], status)
		}
	}
	return true
}

// switchedOff names the settings that keep the hook from running.
func (t Target) switchedOff() (warnings []string) {
	if t.Harness.Hook.Switches == nil {
		return nil
	}
	for _, s := range t.Harness.Hook.Switches(t.Where, t.Scope) {
		for _, file := range s.Files {
			value, set := harness.Setting(file, s.Key)
			names, _ := value.([]any)
			if _, isName := s.Off.(string); isName && slices.Contains(names, s.Off) || !isName && value == s.Off {
				warnings = append(warnings, fmt.Sprintf("disabled by %s in %s; remove that setting", s.Key, file))
			}
			if set {
				break
			}
		}
	}
	return warnings
}

func (in Inspector) inspectGuards(ctx context.Context, h *harness.Harness) (statuses []Status) {
	for _, site := range in.Sites {
		status := Status{Target: Target{Where: in.Where, Harness: h, Scope: hookspec.User}, File: filepath.Join(site, guardStarter)}
		if workdir.Within(workdir.Real(site), in.Where.Project) {
			status.Scope = hookspec.Project
		}
		content, err := settingsfile.Read(status.File)
		if content == nil && err == nil {
			continue
		}
		module, _ := settingsfile.Read(filepath.Join(site, guardModule))
		if !bytes.Equal(module, guardSource) {
			status.warn("%s is missing, changed or from another release; %s", guardModule, status.remedy())
		}
		if command, ok := parseStarter(content); ok && command.Harness == h.Name {
			in.prove(ctx, command, h.Hook.Triggers[0], &status)
		} else {
			status.warn("the file does not start the guard; %s", status.remedy())
		}
		statuses = append(statuses, status)
	}
	return statuses
}

func (in Inspector) prove(ctx context.Context, command Command, trigger hookspec.Trigger, status *Status) {
	binary, err := exec.LookPath(command.Binary)
	if err != nil {
		status.warn("the binary has moved: nothing can be run at %s; %s", command.Binary, status.remedy())
		return
	}
	if workdir.Same(binary, in.Binary) {
		// A relative name would mean another file in the probe's folder.
		command.Binary = in.Binary
	} else {
		status.warn("the hook runs %s, not this skillvisa; %s", command.Binary, status.remedy())
	}
	// A cloned repository chooses what its settings say, and looking at it must run nothing of its choice.
	if status.Scope == hookspec.Project && (command.Binary != in.Binary || !command.onlyReads()) {
		status.warn("not tried, as the project's settings name a command that skillvisa did not write")
		return
	}
	if in.ReadOnly {
		return
	}
	if err := probe(ctx, status.Harness, command, trigger); err != nil {
		status.Failures = append(status.Failures, fmt.Sprintf("on %s, %v", trigger.Event, err))
		return
	}
	status.Proven = append(status.Proven, trigger.Event)
}

func (s *Status) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
}

func (s *Status) remedy() string {
	command := "run: skillvisa hook install " + s.Harness.Name
	if s.Scope != hookspec.User && !s.Harness.Python {
		command += " --" + string(s.Scope)
	}
	return command
}
