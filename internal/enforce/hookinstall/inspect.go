package hookinstall

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// Status is the state of one installed hook, or of a settings file that could hold one.
type Status struct {
	Harness string
	Scope   Scope
	File    string
	// Proven names the events on which the hook refused a throw-away skill.
	Proven []string
	// Disabled is true if a setting keeps the harness from running the hook at all.
	Disabled bool
	// Failures say how a hook that was tried went wrong; Warnings, why one may not protect.
	Failures, Warnings []string
}

// Inspector examines the hooks on this machine.
type Inspector struct {
	Places Places
	// Binary is the running skillvisa.
	Binary string
	// Sites are the folders of Python packages in which to look for the Skillware guard.
	Sites []string
}

// Inspect finds the installed hooks of a harness, and has each refuse a throw-away skill.
func (in Inspector) Inspect(ctx context.Context, harness string) (statuses []Status) {
	if harness == "skillware" {
		return in.inspectGuards(ctx)
	}
	layout, err := in.Places.layout(harness)
	if err != nil {
		return nil
	}
	for _, scope := range []Scope{Managed, User, Project} {
		for _, path := range []string{layout.files[scope], layout.alsoRead[scope]} {
			status := Status{Harness: harness, Scope: scope, File: path}
			if path != "" && in.inspectFile(ctx, layout, &status) {
				statuses = append(statuses, status)
			}
		}
	}
	return statuses
}

// inspectFile reports whether there is anything to say about the file.
func (in Inspector) inspectFile(ctx context.Context, layout layout, status *Status) bool {
	content, err := readIfThere(status.File)
	if err != nil {
		status.warn("%v", err)
		return true
	}
	document, err := parseDocument(status.File, content, layout.comments)
	if err != nil {
		status.warn("%v; no hook in it can run until it is repaired", err)
		return true
	}
	entries := layout.entries(document, Command{Binary: in.Binary, Harness: status.Harness})
	if len(entries) == 0 {
		return false
	}
	if !layout.complete(entries, entries[0].command) {
		status.warn("an event or a fail-closed option is missing or was changed; %s", status.remedy())
	}
	for _, setting := range in.Places.SwitchedOff(status.Harness, status.Scope) {
		status.Disabled = true
		status.warn("%s", setting)
	}
	for _, entry := range entries {
		if slices.ContainsFunc(layout.triggers, func(t trigger) bool { return t.event == entry.event }) {
			in.prove(ctx, entry.command, entry.event, status)
		}
	}
	return true
}

func (in Inspector) inspectGuards(ctx context.Context) (statuses []Status) {
	for _, site := range in.Sites {
		status := Status{Harness: "skillware", Scope: User, File: filepath.Join(site, guardStarter)}
		if workdir.Within(workdir.Real(site), in.Places.Project) {
			status.Scope = Project
		}
		content, err := readIfThere(status.File)
		if content == nil && err == nil {
			continue
		}
		module, _ := readIfThere(filepath.Join(site, guardModule))
		if !bytes.Equal(module, guardSource) {
			status.warn("%s is missing, changed or from another release; %s", guardModule, status.remedy())
		}
		if command, ok := parseStarter(content); ok && command.Harness == status.Harness {
			in.prove(ctx, command, "load_skill", &status)
		} else {
			status.warn("the file does not start the guard; %s", status.remedy())
		}
		statuses = append(statuses, status)
	}
	return statuses
}

func (in Inspector) prove(ctx context.Context, command Command, event string, status *Status) {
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
	if status.Scope == Project && (command.Binary != in.Binary || !command.onlyReads()) {
		status.warn("not tried, as the project's settings name a command that skillvisa did not write")
		return
	}
	if err := probe(ctx, command, event); err != nil {
		status.Failures = append(status.Failures, fmt.Sprintf("on %s, %v", event, err))
		return
	}
	status.Proven = append(status.Proven, event)
}

func (s *Status) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
}

func (s *Status) remedy() string {
	command := "run: skillvisa hook install " + s.Harness
	if s.Scope != User && s.Harness != "skillware" {
		command += " --" + string(s.Scope)
	}
	return command
}
