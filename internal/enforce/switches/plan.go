package switches

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
	"github.com/skillvisa/skillvisa/internal/enforce/settingsfile"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// plan works out which edits each file should have.
type plan struct {
	Target
	verdicts []verdict
	files    []*file
	changes  []Change
}

func (t Target) plan(recorded []fileRecord, verdicts []verdict) *plan {
	p := &plan{Target: t, verdicts: verdicts}
	for _, old := range recorded {
		p.files = append(p.files, openFile(old, t.Harness.Switches.Comments))
	}
	earlier := slices.Clone(p.files)
	for _, f := range earlier {
		for _, e := range f.old.Edits {
			if p.keeps(f, e) {
				// The edit was made once, so only a file that is now broken fails, which is reported below.
				_ = f.want(e.Subject, e.Setting)
			}
		}
	}
	for _, v := range verdicts {
		if v.denied() {
			p.turnOff(v)
		}
	}
	for _, f := range earlier {
		for _, e := range f.old.Edits {
			change := Change{Harness: t.Harness.Name, Subject: e.Subject, Action: Restored, File: f.old.Path}
			if f.err != nil && !p.keeps(f, e) {
				change.Action, change.Reason = Failed, f.err.Error()
				p.changes = append(p.changes, change)
			} else if f.err == nil && findEdit(f.wanted, e.Setting) < 0 && f.values.IsOff(e.Setting) {
				p.changes = append(p.changes, change)
			}
		}
	}
	return p
}

// keeps reports whether an earlier edit is still called for.
func (p *plan) keeps(f *file, e edit) bool {
	if p.restoring {
		return false
	}
	var seen bool
	for _, v := range p.verdicts {
		covered := v.Kind == e.Subject.Kind && v.ID == e.Subject.ID && (!e.Setting.ByPath || v.Path == e.Subject.Path)
		if f.old.Project != "" && f.old.Project != p.Where.Project || !covered && (v.Kind != e.Subject.Kind || v.Path != e.Subject.Path) {
			continue
		}
		// A plugin that is off in this project may be on in the next.
		if covered && v.denied() && (v.Loads || v.Kind == switchspec.Plugin) && (f.old.Project != "" || !p.hidesAllowed(v, e.Setting)) {
			return true
		}
		seen = true
	}
	// What cannot be judged from here stays off while it exists.
	_, err := os.Lstat(e.Subject.Path)
	return !seen && !errors.Is(err, os.ErrNotExist) && (f.err != nil || f.values.IsOff(e.Setting))
}

// hidesAllowed reports whether hiding a project's skill for the user would take an allowed one from their other projects.
func (p *plan) hidesAllowed(denied verdict, setting switchspec.Setting) bool {
	return !p.Launching && !setting.ByPath && denied.Kind == switchspec.Skill && p.isProjects(denied) && slices.ContainsFunc(p.verdicts, func(v verdict) bool {
		return v.Kind == denied.Kind && v.ID == denied.ID && !v.denied() && !p.isProjects(v)
	})
}

func (p *plan) isProjects(v verdict) bool {
	return v.Skill.Tier == facts.TierProject || v.Kind == switchspec.Skill && (v.Skill.Root.InProject || p.Where.InProject(v.Path))
}

func (p *plan) file(named switchspec.File) *file {
	if i := slices.IndexFunc(p.files, func(f *file) bool { return f.old.Path == named.Path }); i >= 0 {
		return p.files[i]
	}
	old := fileRecord{Path: named.Path}
	if named.Scope == switchspec.Local {
		old.Project = p.Where.Project
	}
	p.files = append(p.files, openFile(old, p.Harness.Switches.Comments))
	return p.files[len(p.files)-1]
}

func (p *plan) turnOff(v verdict) {
	var s switchspec.Switch
	switch describe := p.Harness.Switches; {
	case v.Kind == switchspec.Skill:
		s = describe.Skill(p.Where, v.Subject)
	case describe.Plugin != nil && !v.isInline():
		s = describe.Plugin(p.Where, v.Subject)
	}
	s.Files = slices.DeleteFunc(s.Files, func(f switchspec.File) bool { return f.Path == "" })
	// Any file can turn on a plugin that the user's own settings leave off.
	if decider, off := p.prevailing(s, (*file).withoutUs); !v.Loads && (v.Kind != switchspec.Plugin || decider < 0 || off) {
		return
	}
	if !s.ByPath && slices.ContainsFunc(p.changes, func(c Change) bool { return c.Kind == v.Kind && c.ID == v.ID }) {
		return
	}
	_, off := p.prevailing(s, (*file).asItIs)
	change := Change{Harness: p.Harness.Name, Subject: v.Subject, facts: v.Skill, wasOn: !off}
	for _, finding := range v.Decision.Findings {
		if finding.Level == decision.Deny && !finding.Waived && !slices.Contains(change.Rules, finding.Rule) {
			change.Rules = append(change.Rules, finding.Rule)
		}
	}
	switch {
	case !v.observed:
		change.Action, change.File, change.Reason = p.place(v, s)
	case off:
		change.Action = Off
	default:
		change.Action, change.Reason = LeftOn, "observe mode changes no setting"
	}
	p.changes = append(p.changes, change)
}

// place puts the setting into the narrowest file that covers the subject, and overrides a project that turns it on again.
func (p *plan) place(v verdict, s switchspec.Switch) (action Action, path, reason string) {
	first := func(scope switchspec.Scope) int {
		return slices.IndexFunc(s.Files, func(f switchspec.File) bool { return f.Scope == scope })
	}
	local, home := first(switchspec.Local), first(switchspec.User)
	decider, offWithoutUs := p.prevailing(s, (*file).withoutUs)
	switch {
	case p.Managed && p.isProjects(v):
		return LeftOn, "", "what a project holds is not switched off for every user; run enforce as the user"
	case p.Managed:
		if home = first(switchspec.Managed); home < 0 {
			return LeftOn, "", "no setting does that for every user; run enforce as the user"
		}
	case v.isInline():
		return LeftOn, "", "the command line names it; leave that argument out"
	case len(s.Files) == 0:
		return LeftOn, "", p.Harness.Name + " has no switch for it"
	case offWithoutUs:
		return Off, s.Files[decider].Path, ""
	case home < 0 || p.record == "":
		return Failed, "", "the folder of the user's settings is not known, or a variable has moved it into the project"
	case local >= 0 && p.isProjects(v):
		home = local
	case p.hidesAllowed(v, s.Setting):
		return LeftOn, "", "the switch would also hide an allowed skill of this name"
	}
	targets, overruled := []int{home}, decider >= 0 && decider < home
	if overruled && local >= 0 && local <= decider {
		targets, overruled = append(targets, local), false
	}
	for _, i := range targets {
		path = s.Files[i].Path
		if err := p.file(s.Files[i]).want(v.Subject, s.Setting); err != nil {
			return Failed, path, err.Error()
		}
	}
	if overruled {
		return LeftOn, path, fmt.Sprintf("%s switches it on, or cannot be read; take it out of that file", s.Files[decider].Path)
	}
	if _, off := p.prevailing(s, (*file).asItIs); off && p.file(s.Files[home]).values.IsOff(s.Setting) {
		return Off, path, ""
	}
	return SwitchedOff, path, ""
}

// prevailing finds the first file that decides the setting, or returns -1, and says whether that turns it off.
func (p *plan) prevailing(s switchspec.Switch, values func(*file) settingsfile.Values) (_ int, off bool) {
	for i, named := range s.Files {
		f := p.file(named)
		if off = values(f).IsOff(s.Setting); off || f.turnsOn(values(f), s.Setting) {
			return i, off
		}
	}
	return -1, false
}
