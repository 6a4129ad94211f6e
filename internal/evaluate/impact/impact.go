// Package impact replays saved facts under the present and a candidate policy.
package impact

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/internal/evaluate/engine"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// batchSize bounds how many fact documents are held at once.
const batchSize = 256

// Impact is what a candidate policy would change.
type Impact struct {
	Present   string `json:"present_digest"`
	Candidate string `json:"candidate_digest"`
	// Replayed counts each skill once for each machine that has it.
	Replayed     int      `json:"replayed"`
	NewlyDenied  []Change `json:"newly_denied"`
	NewlyAllowed []Change `json:"newly_allowed"`
}

// Change is one skill whose decision would flip.
type Change struct {
	ID     string `json:"id"`
	Digest string `json:"digest"`
	// Rules are those that would begin, or cease, to deny it.
	Rules  []string `json:"rules"`
	Places []Place  `json:"places"`
}

// Place is where a skill was seen.
type Place struct {
	Host string `json:"host"`
	Path string `json:"path"`
}

// Replay gathers an Impact from facts that are added one at a time.
type Replay struct {
	present, candidate *engine.Engine
	request            decision.Request

	pending []sighting
	changes map[changeKey]*Change
	count   int
}

type sighting struct {
	host  string
	skill *facts.Skill
}

type changeKey struct {
	denied            bool
	id, digest, rules string
}

// New starts a replay of loads at the given time.
func New(present, candidate *engine.Engine, at time.Time) *Replay {
	request := decision.Request{Action: decision.ActionLoad, Time: at.UTC()}
	return &Replay{present: present, candidate: candidate, request: request, changes: map[changeKey]*Change{}}
}

// Add replays one skill of one machine.
func (r *Replay) Add(ctx context.Context, host string, skill *facts.Skill) error {
	if r.pending = append(r.pending, sighting{host, skill}); len(r.pending) < batchSize {
		return nil
	}
	return r.flush(ctx)
}

func (r *Replay) flush(ctx context.Context) error {
	batch := r.pending
	r.pending = nil
	decisions := make([][2]decision.Decision, len(batch))
	err := parallel.ForEachErr(len(batch), func(i int) error {
		for side, policy := range []*engine.Engine{r.present, r.candidate} {
			input := &decision.Input{Skill: asSeenBy(policy, batch[i].skill), Request: r.request}
			input.Request.Host, input.Request.Project = batch[i].host, projectOf(input.Skill)
			answer, err := policy.Decide(ctx, input)
			if err != nil {
				return fmt.Errorf("%w (while judging %s from %s)", err, batch[i].skill.ID, batch[i].host)
			}
			// Which projects a host's user has trusted is not known here, and what they may lift themselves blocks nobody.
			answer.Allow = answer.Allow || answer.Ask
			decisions[i][side] = answer
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, seen := range batch {
		r.count++
		if before, after := decisions[i][0], decisions[i][1]; before.Allow != after.Allow {
			rules := denying(slices.Concat(before.Findings, after.Findings))
			key := changeKey{before.Allow, seen.skill.ID, seen.skill.Digest, strings.Join(rules, " ")}
			r.changes[key] = cmp.Or(r.changes[key], &Change{ID: key.id, Digest: key.digest, Rules: rules})
			r.changes[key].Places = append(r.changes[key].Places, Place{seen.host, seen.skill.Path})
		}
	}
	return nil
}

// projectOf stands for the project that a skill was audited in, as far as its facts show it.
func projectOf(skill *facts.Skill) (project decision.Project) {
	for _, record := range skill.Origin.Records() {
		if skill.Root.InProject && record.Via == "git" && record.Assurance == facts.AssuranceRecorded {
			return decision.Project{Path: skill.Path, Source: record.Source}
		}
	}
	return project
}

// asSeenBy drops the users' own approvals under a locked policy, which would not read them.
func asSeenBy(policy *engine.Engine, skill *facts.Skill) *facts.Skill {
	if !policy.Program().Document.Locked {
		return skill
	}
	seen := *skill
	seen.Pins = slices.DeleteFunc(slices.Clone(skill.Pins), func(pin facts.Pin) bool { return pin.Source == "approval" })
	for _, others := range []*[]facts.Credentials{&seen.Plugin.CoveredBy, &seen.Plugin.Holds} {
		*others = slices.Clone(*others)
		for i := range *others {
			(*others)[i].Pins = []facts.Pin{}
		}
	}
	return &seen
}

func denying(findings []decision.Finding) []string {
	rules := map[string]bool{}
	for _, finding := range findings {
		if finding.Level == decision.Deny && !finding.Waived {
			rules[finding.Rule] = true
		}
	}
	return slices.Sorted(maps.Keys(rules))
}

// Finish returns the impact, with the most widespread changes first.
func (r *Replay) Finish(ctx context.Context) (*Impact, error) {
	if err := r.flush(ctx); err != nil {
		return nil, err
	}
	impact := &Impact{Present: r.present.Program().Document.PolicyDigest, Candidate: r.candidate.Program().Document.PolicyDigest, Replayed: r.count}
	keys := slices.SortedFunc(maps.Keys(r.changes), func(a, b changeKey) int {
		return cmp.Or(len(r.changes[b].Places)-len(r.changes[a].Places), strings.Compare(a.id, b.id), strings.Compare(a.digest+a.rules, b.digest+b.rules))
	})
	for _, key := range keys {
		if key.denied {
			impact.NewlyDenied = append(impact.NewlyDenied, *r.changes[key])
		} else {
			impact.NewlyAllowed = append(impact.NewlyAllowed, *r.changes[key])
		}
	}
	return impact, nil
}
