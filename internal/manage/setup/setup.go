// Package setup takes a newcomer from nothing to a working gate.
package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/manage/review"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Answers that stand for every offer, and for none.
const (
	All  = "all"
	None = "none"
)

// Answers are those that were given beforehand. A nil one is still open.
type Answers struct {
	Trust, Hooks []string
	Baseline     *bool
}

// Guide asks its questions in order, and changes nothing without an answer.
type Guide struct {
	Answers
	Machine *harness.Machine
	// Barred says why this user can neither trust nor approve. It is nil if they can.
	Barred error
	Say    func(format string, args ...any)
	// Agrees is nil if nobody can be asked.
	Agrees func(question string) bool

	// Open gives a gate that knows of the changes so far.
	Open        func() (*policy.Gate, error)
	AddTrust    func(entries []string) error
	AddBaseline func(gate *policy.Gate, subjects []review.Subject) error
	AddHook     func(harness string) error
}

// Run goes through trust, the baseline and the hooks.
func (g *Guide) Run(ctx context.Context) error {
	var found []string
	for _, h := range harness.All() {
		if h.Hook != nil && !h.Python && g.Machine.Detected(h, false) {
			found = append(found, h.Name)
		}
	}
	g.Say("Found %s. %s", prose.Count(len(found), "agent"), strings.Join(found, ", "))
	if err := g.settle(ctx); err != nil {
		return err
	}
	for _, name := range g.choose(g.Hooks, found, "--hook", "Have %s ask skillvisa before it loads a skill?") {
		if err := g.AddHook(name); err != nil {
			return err
		}
	}
	return nil
}

func (g *Guide) settle(ctx context.Context) error {
	gate, queue, err := g.waiting(ctx)
	if err != nil {
		return err
	}
	if g.Barred != nil {
		return g.refuse()
	}
	if entries := g.choose(g.Trust, g.offers(queue), "--trust", "Trust %s, now and in all its later versions?"); len(entries) > 0 {
		if err := g.AddTrust(entries); err != nil {
			return err
		}
		if gate, queue, err = g.waiting(ctx); err != nil {
			return err
		}
	}
	var subjects []review.Subject
	for _, item := range queue.Items {
		subjects = append(subjects, item.ToApprove()...)
	}
	switch question := "Accept these as they are today, unread? They are recorded as a baseline, and any change will need a review."; {
	case len(subjects) == 0:
	case g.Baseline != nil && *g.Baseline, g.Baseline == nil && g.Agrees != nil && g.Agrees(question):
		return g.AddBaseline(gate, subjects)
	default:
		g.Say("Read them with skillvisa review, or accept them unread with skillvisa init --baseline.")
	}
	return nil
}

// refuse is an error only if the user asked for what they may not give.
func (g *Guide) refuse() error {
	if len(g.Trust) > 0 && !slices.Contains(g.Trust, None) || g.Baseline != nil && *g.Baseline {
		return g.Barred
	}
	g.Say("Trust and approvals are not yours to give here: %v", g.Barred)
	return nil
}

func (g *Guide) waiting(ctx context.Context) (*policy.Gate, *review.Queue, error) {
	gate, err := g.Open()
	if err != nil {
		return nil, nil, err
	}
	intake := &review.Intake{Auditor: gate.Auditor()}
	skills, _, err := intake.Auditor.Audit(ctx)
	if err == nil {
		err = intake.AddSkills(ctx, skills)
	}
	if err != nil {
		return nil, nil, err
	}
	queue, err := review.NewQueue(ctx, gate, intake.Candidates, nil)
	if err != nil {
		return nil, nil, err
	}
	g.Say("Of %d skills and plugins, %s would need a review.", len(skills), prose.Count(len(queue.Items), "item"))
	for _, item := range queue.Items {
		first := item.Subjects[0]
		g.Say("  %s  %s  %s", item.Name, g.Machine.Short(first.Skill.Path), first.Origin.Brief())
	}
	return gate, queue, nil
}

// offers lists the project and the sources whose trust could settle something. A claim is never offered.
func (g *Guide) offers(queue *review.Queue) (entries []string) {
	for _, item := range queue.Items {
		for _, w := range item.Subjects {
			switch o := w.Origin; {
			case slices.ContainsFunc(w.Findings, func(f decision.Finding) bool { return f.Rule == "provenance.untrusted_project" }):
				if g.Machine.InProject(w.Skill.Path) {
					entries = append(entries, g.Machine.Project)
				}
			case o.Assurance != facts.AssuranceRecorded || o.Published == facts.No || !slices.Contains(o.PublishedOn, facts.DefaultBranch):
			case slices.ContainsFunc(w.Findings, func(f decision.Finding) bool { return f.Rule == "provenance.updated" }):
			case o.Via == "catalogue":
				entries = append(entries, o.Source, o.Marketplace)
			default:
				entries = append(entries, o.Source)
			}
		}
	}
	slices.Sort(entries)
	return slices.DeleteFunc(slices.Compact(entries), func(entry string) bool { return entry == "" })
}

// choose takes the answers that were given, or else asks about each offer.
func (g *Guide) choose(given, offers []string, flag, question string) (chosen []string) {
	for _, answer := range given {
		if answer == All {
			chosen = append(chosen, offers...)
		} else if answer != None {
			chosen = append(chosen, answer)
		}
	}
	for _, offer := range offers {
		switch asked := fmt.Sprintf(question, offer); {
		case given != nil:
		case g.Agrees == nil:
			g.Say("%s To say yes, give %s %s", asked, flag, offer)
		case g.Agrees(asked):
			chosen = append(chosen, offer)
		}
	}
	return chosen
}
