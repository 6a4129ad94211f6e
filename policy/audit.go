package policy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/version"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Audit judges every skill at or below the paths, or in every root if there are none.
// The skills of another project that lies below a path are judged as in that project.
func (g *Gate) Audit(ctx context.Context, paths ...string) (*decision.Report, error) {
	skills, notices, err := g.auditor.Audit(ctx, paths...)
	if err != nil {
		return nil, err
	}
	a := g.newAuditing()
	a.notice(notices...)
	if err := a.add(ctx, g, skills); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := a.addProjectsBelow(ctx, workdir.Real(g.config.Abs(path))); err != nil {
			return nil, err
		}
	}
	return a.finish(), nil
}

// auditing gathers one report from the audits of one or more working folders.
type auditing struct {
	gate   *Gate
	report *decision.Report
	// taken holds, by path, the results from the working folder with the best claim so far, and claims that claim.
	taken  map[string][]decision.Result
	claims map[string]int
	// vetting is true once the audit looks into projects that merely lie below a path.
	vetting bool
}

func (g *Gate) newAuditing() *auditing {
	request := g.complete(decision.Request{})
	return &auditing{gate: g, taken: map[string][]decision.Result{}, claims: map[string]int{}, report: &decision.Report{
		Schema: decision.ReportSchema, Host: request.Host, Time: request.Time.Truncate(time.Second), Version: version.String(),
		Project: g.config.Project, Policy: g.Policy(), Notices: g.Notices(), Results: []decision.Result{},
	}}
}

func (a *auditing) notice(notices ...string) {
	for _, notice := range notices {
		if !slices.Contains(a.report.Notices, notice) {
			a.report.Notices = append(a.report.Notices, notice)
		}
	}
}

// claim says how much a gate's view of a skill counts: most in the innermost project that holds it, and then where its plugin is on.
func (g *Gate) claim(skill audit.Found) int {
	switch {
	case g.config.InProject(skill.Path) && skill.Tier == facts.TierProject:
		return 2 + len(g.config.Project)
	case skill.InEnabledPlugin:
		return 2
	}
	return 1
}

// add has a gate judge skills. They take the place of earlier results for the same folders.
func (a *auditing) add(ctx context.Context, g *Gate, skills []*facts.Skill) error {
	request := g.complete(decision.Request{Action: decision.ActionAudit})
	results, err := g.decideEach(ctx, skills, func(int) decision.Request { return request })
	if err != nil {
		return err
	}
	for _, skill := range skills {
		delete(a.taken, skill.Path)
	}
	request.Action = decision.ActionLoad
	for _, result := range results {
		skill := result.Skill
		// An audit only warns of an untrusted project, and a download must not pass by looking like one.
		if a.vetting && result.Decision.Allow {
			atLoad, err := g.Decide(ctx, decision.Input{Skill: skill, Request: request})
			if err != nil {
				return err
			}
			if !atLoad.Allow {
				result.Decision = atLoad
			}
		}
		a.taken[skill.Path] = append(a.taken[skill.Path], result)
		a.claims[skill.Path] = g.claim(audit.Found{Path: skill.Path, Tier: skill.Tier, InEnabledPlugin: skill.Plugin.Enabled})
	}
	return nil
}

// addRoots adds the wanted skills in a gate's roots, unless an earlier gate had as good a claim to them.
func (a *auditing) addRoots(ctx context.Context, g *Gate, wanted func(audit.Found) bool) error {
	skills, notices, err := g.auditor.AuditSelected(ctx, func(skill audit.Found) bool { return wanted(skill) && g.claim(skill) > a.claims[skill.Path] })
	if err != nil {
		return err
	}
	a.notice(notices...)
	return a.add(ctx, g, skills)
}

// addProject audits from another working folder, under its project's own layer.
// If that fails, the folder is judged as unsearched, so that one broken project hides neither itself nor the others.
func (a *auditing) addProject(ctx context.Context, place workdir.Place, wanted func(audit.Found) bool) error {
	g, err := Open(a.gate.options.in(place.Dir, a.gate.config.Place))
	if err == nil {
		err = a.addRoots(ctx, g, wanted)
	}
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return a.add(ctx, a.gate, []*facts.Skill{audit.Unsearched(cmp.Or(place.Project, place.Dir), "could not be audited: "+cause)})
	}
	a.notice(g.Notices()...)
	// The report must describe each rule and waiver that its findings name.
	own, all := g.Policy(), &a.report.Policy
	for _, rule := range own.Rules {
		if !slices.ContainsFunc(all.Rules, func(known decision.Rule) bool { return known.ID == rule.ID }) {
			all.Rules = append(all.Rules, rule)
		}
	}
	for _, waiver := range own.Waivers {
		if !slices.Contains(all.Waivers, waiver) {
			all.Waivers = append(all.Waivers, waiver)
		}
	}
	return nil
}

// addProjectsBelow judges anew the skills that were external only because the audit was not made in their project.
// What lies in the working folder's repository stays under that repository's policy.
func (a *auditing) addProjectsBelow(ctx context.Context, top string) error {
	here := a.gate.config
	isOwn := func(path string) bool { return here.Repo == here.Project && here.InProject(path) }
	if isOwn(top) {
		return nil
	}
	machine, err := here.Machine("")
	if err != nil {
		return err
	}
	// The skills of a project that this misses stay external.
	folders, _ := machine.ProjectsBelow(top)
	a.vetting = true
	for _, folder := range folders {
		place, err := workdir.Find(folder)
		if err != nil || !workdir.Within(place.Project, top) || place.Project == here.Project || isOwn(folder) || workdir.Within(place.Home, place.Project) {
			continue
		}
		err = a.addProject(ctx, place, func(skill audit.Found) bool {
			placed := slices.ContainsFunc(a.taken[skill.Path], func(r decision.Result) bool {
				return r.Skill.Tier != facts.TierExternal && r.Skill.Tier != facts.TierProject
			})
			return skill.Tier == facts.TierProject && place.InProject(skill.Path) && !isOwn(skill.Path) && !placed
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *auditing) finish() *decision.Report {
	report := a.report
	for results := range maps.Values(a.taken) {
		report.Results = append(report.Results, results...)
	}
	slices.SortStableFunc(report.Results, func(a, b decision.Result) int {
		return cmp.Or(strings.Compare(a.Skill.ID, b.Skill.ID), strings.Compare(a.Skill.Path, b.Skill.Path))
	})
	for i := range report.Results {
		report.Summary.Add(&report.Results[i].Decision)
	}
	report.Notices = append(report.Notices, waiverNotices(report)...)
	return report
}

func waiverNotices(report *decision.Report) []string {
	used := map[decision.Waiver]bool{}
	for _, result := range report.Results {
		for _, finding := range result.Decision.Findings {
			if finding.Waiver != nil {
				used[*finding.Waiver] = true
			}
		}
	}
	var notices []string
	for _, waiver := range report.Policy.Waivers {
		note := func(what string) {
			notices = append(notices, fmt.Sprintf("the waiver of %s for %s (owner: %s) %s", waiver.Rule, waiver.Skill, waiver.Owner, what))
		}
		if waiver.DaysLeft(report.Time) < 0 {
			note("expired on " + waiver.Expires + " and waives nothing; renew or remove it")
			continue
		}
		if waiver.DaysLeft(report.Time) <= decision.ExpiringDays {
			note("expires soon, on " + waiver.Expires)
		}
		// A rule that only judges runs has no findings in an audit.
		audited := slices.ContainsFunc(report.Policy.Rules, func(rule decision.Rule) bool {
			return rule.ID == waiver.Rule && rule.Judges(decision.ActionAudit)
		})
		if audited && !used[waiver] {
			note("is unused: it matches nothing in this audit")
		}
	}
	return notices
}
