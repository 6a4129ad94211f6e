package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

const unreviewedRule = "provenance.unreviewed"

// refusedSkill is a skill that the harness loads today and the hook will refuse.
type refusedSkill struct {
	ID       string             `json:"id"`
	Path     string             `json:"path"`
	Findings []decision.Finding `json:"findings"`
}

type refusalPreview struct {
	harness string
	present int
	refused []refusedSkill
	// unsearched are the places that could not be searched, for which the hook may refuse any name.
	unsearched []refusedSkill
	// unreviewed are the paths that an approval would help, and publishers the folders that could be trusted instead.
	unreviewed, publishers []string
	// settingsFile is where the user can trust a folder. It is empty if policy does not let them.
	settingsFile string
}

// previewRefusals asks what the hook would, without logging loads that did not happen.
func (a *app) previewRefusals(ctx context.Context, gate *policy.Gate) (*refusalPreview, error) {
	c, err := a.config()
	if err != nil {
		return nil, err
	}
	machine, err := c.Machine(a.options.Harness)
	if err != nil {
		return nil, err
	}
	skills, notices, err := gate.Auditor().Audit(ctx)
	if err != nil {
		return nil, err
	}
	a.notice(notices...)
	r := &refusalPreview{harness: a.options.Harness}
	if layer, err := c.WritableLayer(); err == nil {
		r.settingsFile = filepath.Join(layer.Dir, "config.yaml")
	}
	for _, skill := range skills {
		reach := slices.IndexFunc(skill.Harnesses, func(h facts.Harness) bool { return h.Name == r.harness && h.Active })
		if reach < 0 && !harness.IsStandIn(skill) {
			continue
		}
		answer, err := gate.Decide(ctx, decision.Input{Skill: skill, Request: decision.Request{Action: decision.ActionLoad}})
		if err != nil {
			return nil, err
		}
		denials := hook.Denials(&answer)
		if reach < 0 {
			r.unsearched = append(r.unsearched, refusedSkill{skill.ID, skill.Path, denials})
			continue
		}
		if r.present++; answer.Allow {
			continue
		}
		r.refused = append(r.refused, refusedSkill{skill.Harnesses[reach].ID, skill.Path, denials})
		if !slices.ContainsFunc(denials, func(f decision.Finding) bool { return f.Rule == unreviewedRule }) {
			continue
		}
		r.unreviewed = append(r.unreviewed, skill.Path)
		// A tier is no review, which is what strict asks for.
		if folder := machine.PublisherFolder(skill.Path); c.Profile != "strict" && !slices.Contains(r.publishers, folder) {
			r.publishers = append(r.publishers, folder)
		}
	}
	return r, nil
}

func (r *refusalPreview) print(p *terminal.Printer) {
	present := prose.Count(r.present, "skill")
	for _, place := range r.unsearched {
		p.Line("Any skill may be refused, because %s %s.", p.Path(place.Path), place.Findings[0].Message)
	}
	if len(r.refused) == 0 {
		if len(r.unsearched) == 0 {
			p.Line("%s finds %s here, and none would be refused.", r.harness, present)
		}
		return
	}
	p.Line("%s finds %s here, and %d would be refused:", r.harness, present, len(r.refused))
	p.Line("")
	var rows [][]string
	for _, skill := range r.refused {
		var rules []string
		for _, finding := range skill.Findings {
			rules = append(rules, finding.Rule)
		}
		rows = append(rows, []string{skill.ID, p.Path(skill.Path), strings.Join(slices.Compact(rules), ", ")})
	}
	p.Table([]string{"SKILL", "PATH", "DENIED BY"}, rows)
	p.Line("")
	p.Line("For the evidence and the fix: skillvisa explain PATH")
	r.printWaysToTrust(p)
	p.Line("")
}

func (r *refusalPreview) printWaysToTrust(p *terminal.Printer) {
	switch {
	case len(r.unreviewed) == 0:
		return
	case r.settingsFile == "":
		p.Line("You cannot approve skills here, so ask whoever keeps your organisation's policy.")
		return
	}
	p.Line("To allow an unreviewed skill, read it and approve its present bytes, as in:")
	p.Line("  skillvisa approve %s --reason TEXT", escape.ShellWord(r.unreviewed[0]))
	if len(r.publishers) > 0 {
		p.Line("Or trust all that a folder holds, now and later, in %s:", p.Path(r.settingsFile))
		p.Line("  roots:")
	}
	for _, folder := range r.publishers {
		p.Line("    - {path: %q, tier: user}", folder)
	}
}
