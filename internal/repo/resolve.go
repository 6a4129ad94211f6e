package repo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Statuses of a resolution.
const (
	Resolved  = "resolved"
	Ambiguous = "ambiguous"
	Missing   = "missing"
)

// Query asks for a capability.
type Query struct {
	Capability string
	// Component is a folder or a package's name. Empty means the one at the working folder, or the nearest that has the capability.
	Component string
	// Environment is local or ci. Empty means local, and ci only where there is no local command.
	Environment string
}

// Resolution is the choice for a query, or why there is none.
type Resolution struct {
	Capability string `json:"capability"`
	Component  string `json:"component"`
	Status     string `json:"status"`
	Reason     string `json:"reason"`
	// Command is nil unless Status is resolved, and so is Decision.
	Command  *facts.Command     `json:"command"`
	Decision *decision.Decision `json:"decision"`
	// Alternatives are the tied commands, or those that were passed over.
	Alternatives []Alternative `json:"alternatives"`

	// Query is the question that this answers.
	Query Query `json:"-"`

	entry *Entry
}

// Alternative is a command that was not chosen.
type Alternative struct {
	*discover.Command
	Tied bool   `json:"tied"`
	Note string `json:"note"`
}

// WholeArguments are those of the resolved command with their secrets, which its facts lack.
func (r *Resolution) WholeArguments() []string { return r.entry.WholeArguments() }

// Usable reports whether there is a command and policy allows it.
func (r *Resolution) Usable() bool { return r.Decision != nil && r.Decision.Allow }

// Resolve chooses a command, and asks policy about it.
func (r *Repository) Resolve(ctx context.Context, judge Judge, query Query) (*Resolution, error) {
	resolution, err := r.Choose(query)
	if err != nil {
		return nil, err
	}
	return resolution, r.decide(ctx, judge, resolution)
}

// ResolveAll is Resolve for all that ChooseAll lists.
func (r *Repository) ResolveAll(ctx context.Context, judge Judge, within Query) ([]*Resolution, error) {
	resolutions, err := r.ChooseAll(within)
	for _, resolution := range resolutions {
		if err := r.decide(ctx, judge, resolution); err != nil {
			return nil, err
		}
	}
	return resolutions, err
}

// decide asks policy about the chosen command, if there is one.
func (r *Repository) decide(ctx context.Context, judge Judge, resolution *Resolution) error {
	if resolution.Status != Resolved {
		return nil
	}
	judged, err := judge.audit(ctx, resolution.Command)
	resolution.Decision = &judged.Decision
	return err
}

// ChooseAll chooses for each capability that a component provides itself, in the order in which they would be run.
// A query with a component or an environment narrows the list.
func (r *Repository) ChooseAll(within Query) ([]*Resolution, error) {
	within.Capability = discover.Build // Any valid one will do, as only the rest is to be checked.
	component, err := r.component(within)
	if err != nil {
		return nil, err
	}
	var all []*Resolution
	for _, entry := range r.Entries {
		query := Query{entry.Capability, entry.Component, within.Environment}
		if (within.Component == "" || entry.Component == component) && cmp.Or(within.Environment, entry.Environment) == entry.Environment &&
			(len(all) == 0 || all[len(all)-1].Query != query) {
			all = append(all, r.choose(query, entry.Component))
		}
	}
	return all, nil
}

// Choose is Resolve without policy, for a caller that will ask about a run.
func (r *Repository) Choose(query Query) (*Resolution, error) {
	start, err := r.component(query)
	if err != nil {
		return nil, err
	}
	return r.choose(query, start), nil
}

// choose answers a query that has been checked, and whose component is the folder start.
func (r *Repository) choose(query Query, start string) *Resolution {
	resolution := &Resolution{Capability: query.Capability, Component: start, Status: Missing, Alternatives: []Alternative{}, Query: query}
	environments := []string{discover.Local, discover.CI}
	if query.Environment != "" {
		environments = []string{query.Environment}
	}
	for _, environment := range environments {
		providers := r.providers(slot{query.Capability, start, environment}, query.Component != "")
		if len(providers) == 0 {
			continue
		}
		r.chooseAmong(resolution, providers, environment)
		if resolution.Status == Resolved && resolution.Component != start {
			resolution.Reason += fmt.Sprintf("; it comes from %s, as %s has none", describeComponent(resolution.Component), describeComponent(start))
		}
		if environment != environments[0] {
			resolution.Reason += "; there is no local command"
		}
		break
	}
	if resolution.Status == Missing {
		resolution.Reason = fmt.Sprintf("nothing defines it for %s", describeComponent(start))
		for _, problem := range r.Survey.Problems {
			if discover.Concerns(problem, start, environments[0]) {
				resolution.Reason += "; " + DescribeProblem(problem)
			}
		}
	}
	r.noteOthers(resolution)
	return resolution
}

// component checks a query, and returns the folder of the component that it is about.
func (r *Repository) component(query Query) (string, error) {
	if err := cmp.Or(checkCapability(query.Capability), checkEnvironment(cmp.Or(query.Environment, discover.Local))); err != nil {
		return "", err
	}
	if query.Component == "" {
		return r.Survey.Enclosing(r.Here), nil
	}
	folder, err := repopath.Clean(query.Component)
	if err != nil {
		return "", fmt.Errorf("component %w", err)
	}
	if folder == "." || r.Survey.Component(folder) != nil || slices.ContainsFunc(r.Entries, func(entry *Entry) bool { return entry.Component == folder }) {
		return folder, nil
	}
	var named []string
	for _, component := range r.Survey.Components {
		if slices.Contains(component.Names, query.Component) {
			named = append(named, component.Path)
		}
	}
	switch len(named) {
	case 0:
		return "", fmt.Errorf("there is no component %q; list them with: skillvisa repo components", query.Component)
	case 1:
		return named[0], nil
	}
	return "", fmt.Errorf("several components are named %q; give the folder of one: %s", query.Component, strings.Join(named, ", "))
}

func (r *Repository) entriesFor(wanted slot) []*Entry {
	return slices.DeleteFunc(slices.Clone(r.Entries), func(entry *Entry) bool { return slotOf(entry.Command) != wanted })
}

// providers finds the components that answer for wanted: itself, else one above it, else those below it.
// A component that was named answers alone, except that a workspace installs for its members.
func (r *Repository) providers(wanted slot, named bool) []string {
	start := wanted.component
	folders := repopath.Upward(start)
	if named {
		folders = folders[:1]
		if component := r.Survey.Component(start); component != nil && component.Workspace != "" && wanted.capability == discover.Install {
			folders = append(folders, component.Workspace)
		}
	}
	for _, wanted.component = range folders {
		if len(r.entriesFor(wanted)) > 0 {
			return []string{wanted.component}
		}
	}
	var below []string
	for _, entry := range r.Entries {
		if !named && entry.Capability == wanted.capability && entry.Environment == wanted.environment &&
			repopath.Within(start, entry.Component) && !Auxiliary(strings.TrimPrefix(entry.Component, start+"/")) {
			below = append(below, entry.Component)
		}
	}
	return slices.Compact(below)
}

// Auxiliary reports whether a component only accompanies the product, so that its commands do not stand for the repository's.
func Auxiliary(component string) bool {
	return slices.ContainsFunc(strings.Split(component, "/"), func(name string) bool {
		return strings.HasPrefix(name, "template-") || slices.Contains(strings.Fields(
			"doc docs example examples _examples sample samples demo demos playground template templates bench benchmarks fuzz tools"), name)
	})
}

func (r *Repository) chooseAmong(resolution *Resolution, providers []string, environment string) {
	var tied []*Entry
	for _, provider := range providers {
		best, reason := r.rank(r.entriesFor(slot{resolution.Capability, provider, environment}))
		tied, resolution.Reason = append(tied, best...), reason
	}
	switch {
	case len(providers) > 1:
		resolution.Status = Ambiguous
		resolution.Reason = fmt.Sprintf("%d components provide it, and %s does not", len(providers), describeComponent(resolution.Component))
	case len(tied) > 1:
		resolution.Status, resolution.Component = Ambiguous, providers[0]
		resolution.Reason = fmt.Sprintf("%d commands provide it, and nothing prefers one", len(tied))
	default:
		resolution.Status, resolution.Component = Resolved, providers[0]
		resolution.entry, resolution.Command = tied[0], r.Facts(tied[0])
		return
	}
	for _, entry := range tied {
		resolution.Alternatives = append(resolution.Alternatives, Alternative{entry.Command, true, entry.why()})
	}
}

// noteOthers lists the component's commands for the capability that are neither chosen nor tied.
func (r *Repository) noteOthers(resolution *Resolution) {
	for _, entry := range r.Entries {
		listed := slices.ContainsFunc(resolution.Alternatives, func(other Alternative) bool { return other.Command == entry.Command })
		if entry.Capability == resolution.Capability && entry.Component == resolution.Component && entry != resolution.entry && !listed {
			resolution.Alternatives = append(resolution.Alternatives, Alternative{entry.Command, false, entry.why()})
		}
	}
}

func describeComponent(component string) string {
	if component == "." {
		return "the root"
	}
	return component
}
