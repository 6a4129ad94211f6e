package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Kinds of thing that a host can have.
const (
	KindSkill  = "skill"
	KindPlugin = "plugin"
	KindSource = "source"
	// KindWaiver has the verdict warn where it waives something, and allow where it is only in the policy.
	KindWaiver = "waiver"
)

// Kinds of tally that are named by a date.
const (
	kindCoverage  = "coverage"
	kindDecisions = "decisions"
)

// Allow is the verdict beside decision.Deny and decision.Warn.
const Allow = "allow"

func severity(verdict string) int {
	return slices.Index([]string{Allow, decision.Warn, decision.Deny}, verdict)
}

type subject struct{ kind, name string }

// subjectsOf leaves out a plugin or source that is not named.
func subjectsOf(skill, plugin, source string) []subject {
	all := []subject{{KindSkill, label(skill)}, {KindPlugin, label(plugin)}, {KindSource, label(source)}}
	return slices.DeleteFunc(all, func(s subject) bool { return s.name == "" })
}

type edition struct {
	subject
	digest string
}

// worstCopy stands for all of a host's copies of one version.
type worstCopy struct{ verdict, path, objections string }

type holdings map[edition]worstCopy

func (h holdings) add(v edition, c worstCopy) {
	if held, seen := h[v]; !seen || severity(c.verdict) > severity(held.verdict) {
		h[v] = c
	}
}

// holdingsOf adds each waiver to d.
func holdingsOf(audit *decision.Report, d documents) holdings {
	h, waivers := holdings{}, map[decision.Waiver]edition{}
	addWaiver := func(w decision.Waiver, verdict string) {
		if _, seen := waivers[w]; !seen {
			// The name sorts by the last day, and ends with the document's digest.
			name := fmt.Sprintf("%.10s %s", label(w.Expires), d.add(report.KeyOfWaiver(w, audit.Policy.Waivers)))
			waivers[w] = edition{subject: subject{KindWaiver, name}}
		}
		h.add(waivers[w], worstCopy{verdict: verdict, path: w.Root})
	}
	for _, waiver := range audit.Policy.Waivers {
		addWaiver(waiver, Allow)
	}
	for _, result := range audit.Results {
		f := result.Skill
		digests := map[string]string{KindSkill: f.Digest, KindPlugin: f.Plugin.Digest, KindSource: f.Origin.Commit}
		for _, s := range subjectsOf(f.ID, f.Plugin.ID, f.Origin.Source) {
			h.add(edition{s, label(digests[s.kind])}, worstCopy{result.Decision.Verdict(), f.Path, report.Copy{Decision: &result.Decision}.Objections()})
		}
		for _, finding := range result.Decision.Findings {
			if finding.Waiver != nil {
				addWaiver(*finding.Waiver, decision.Warn)
			}
		}
	}
	return h
}

// count counts the host once for each subject, by its worst copy.
func (h holdings) count(counts tallies, by int) {
	worst := holdings{}
	for v, c := range h {
		worst.add(edition{subject: v.subject}, c)
	}
	for v, c := range worst {
		counts.add(v.subject, c.verdict, by)
	}
}

// replaceHoldings also adds counts to the tallies.
func (c conn) replaceHoldings(ctx context.Context, host string, now holdings, counts tallies) error {
	before, v, verdict := holdings{}, edition{}, ""
	err := c.each(ctx, "DELETE FROM holdings WHERE host = ? RETURNING kind, name, digest, verdict", []any{host}, []any{&v.kind, &v.name, &v.digest, &verdict},
		func() error { before[v] = worstCopy{verdict: verdict}; return nil })
	if err != nil {
		return err
	}
	var rows [][]any
	for v, worst := range now {
		rows = append(rows, []any{v.kind, v.name, host, v.digest, worst.verdict, worst.path, worst.objections})
	}
	if err := c.insert(ctx, "holdings (kind, name, host, digest, verdict, path, objections)", rows, ""); err != nil {
		return err
	}
	before.count(counts, -1)
	now.count(counts, 1)
	return c.addTallies(ctx, counts)
}

// tallies holds changes to counts, by severity.
type tallies map[subject][3]int

func (t tallies) add(s subject, verdict string, by int) {
	counts := t[s]
	counts[severity(verdict)] += by
	if t[s] = counts; counts == [3]int{} {
		delete(t, s)
	}
}

// addTallies comes last in a transaction, as all hosts share these rows. One order for all rules out a deadlock.
func (c conn) addTallies(ctx context.Context, t tallies) error {
	var rows [][]any
	for _, s := range slices.SortedFunc(maps.Keys(t), func(a, b subject) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name)) }) {
		rows = append(rows, []any{s.kind, s.name, t[s][0], t[s][1], t[s][2]})
	}
	return c.insert(ctx, "tallies (kind, name, allowed, warned, denied)", rows, `ON CONFLICT (kind, name) DO UPDATE SET
		allowed = tallies.allowed + excluded.allowed, warned = tallies.warned + excluded.warned, denied = tallies.denied + excluded.denied`)
}
