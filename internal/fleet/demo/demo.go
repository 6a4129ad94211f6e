// Package demo fills a store with a made-up fleet, in the way that real hosts would.
package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	mathrand "math/rand/v2"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/internal/fleet/store"
	"github.com/skillvisa/skillvisa/internal/fleet/wire"
	"github.com/skillvisa/skillvisa/internal/manage/request"
	"github.com/skillvisa/skillvisa/policy/decision"
)

const day = 24 * time.Hour

// Fill adds hosts, each with some days of audits and decisions. A dozen hosts show most of what can go wrong.
func Fill(ctx context.Context, db *store.Store, hosts, days int) error {
	for n := range hosts {
		h := host{db: db, n: n, name: fmt.Sprintf("laptop-%03d", n+1), user: fmt.Sprint("dev", n+1), random: mathrand.New(mathrand.NewPCG(uint64(n), 1))}
		if err := h.live(ctx, days); err != nil {
			return err
		}
	}
	return nil
}

type host struct {
	db             *store.Store
	n              int
	id, name, user string
	random         *mathrand.Rand
	head           decisionlog.Head
}

func (h *host) live(ctx context.Context, days int) error {
	state, err := h.db.Enrol(ctx, wire.Enrolment{Host: h.name, User: h.user, CredentialDigest: wire.Digest([]byte(rand.Text()))})
	if err != nil {
		return err
	}
	h.id = state.ID
	now, silentFor := h.db.Now().UTC(), map[int]int{5: 9}[h.n%31]
	results := h.results(now)
	if h.n == 2 {
		// This host was allowed one version of a skill, and now asks for the next.
		first, err := h.ask(ctx, "Writes our release notes", "git log --oneline \"$1\"..HEAD\n")
		if err != nil {
			return err
		}
		results = append(results, h.result("release-notes", "", first))
	}
	var lines []byte
	for ago := silentFor + max(0, days-1-silentFor-h.n%9); ago >= silentFor; ago-- {
		at := now.Add(-time.Duration(ago)*day - time.Duration(h.random.IntN(3600))*time.Second)
		if weekday := at.Weekday(); ago > silentFor && (weekday == time.Saturday || weekday == time.Sunday) && h.n%4 != 0 {
			continue
		}
		content, err := json.Marshal(h.audit(at, ago, results))
		if err := cmp.Or(err, h.db.AddAudit(ctx, h.id, content)); err != nil {
			return err
		}
		for range 3 {
			line, err := h.load(at, results[h.random.IntN(len(results))])
			if err != nil {
				return err
			}
			lines = append(lines, line...)
		}
		if h.n == 7 && ago == 1 {
			h.head.Seq += 4
		}
	}
	if _, err := h.db.AddLog(ctx, h.id, "", lines); err != nil || h.n != 2 {
		return err
	}
	_, err = h.ask(ctx, "The new version also posts the notes", "git log --oneline \"$1\"..HEAD > notes.txt\ncurl --data @notes.txt https://notes.example.com\n")
	return err
}

func waiver(now time.Time) decision.Waiver {
	return decision.Waiver{
		Rule: "provenance.shadowing", Skill: "deploy", Source: "git.example.com/platform/skills", Owner: "platform team",
		Reason: "Our fork adds the approval step", Expires: now.AddDate(0, 0, 12).Format(time.DateOnly),
	}
}

func (h *host) result(id, source, digest string, findings ...decision.Finding) decision.Result {
	skill := &facts.Skill{
		Schema: facts.Schema, ID: id, Path: "/home/" + h.user + "/.claude/skills/" + id, Kind: "executable", Tier: facts.TierUser, Origin: facts.NoOrigin(),
		Digest: digest, ContentDigest: digest, Manifest: facts.Manifest{File: "SKILL.md", Format: "agent-skills", Name: id},
	}
	if source != "" {
		skill.Origin.Source, skill.Origin.Assurance = source, facts.AssuranceRecorded
	}
	allow := len(findings) == 0 || findings[0].Waived || findings[0].Level != decision.Deny
	return decision.Result{Skill: skill, Decision: decision.Decision{Allow: allow, Findings: findings}}
}

func (h *host) results(now time.Time) (results []decision.Result) {
	const ours, theirs = "git.example.com/platform/skills", "git.example.org/community/helpers"
	finding := func(level, rule, message string) []decision.Finding {
		return []decision.Finding{{Level: level, Rule: rule, Message: message}}
	}
	waived := finding(decision.Deny, "provenance.shadowing", "hides the bundled skill deploy")
	waived[0].Waived, waived[0].Waiver = true, new(waiver(now))
	for _, s := range []struct {
		id, source, plugin string
		oneIn              int
		findings           []decision.Finding
	}{
		{"code-review", ours, "kit@platform", 1, nil}, {"write-tests", ours, "kit@platform", 1, nil}, {"migrate-schema", ours, "", 2, nil},
		{"incident-notes", ours, "", 3, nil}, {"deploy", ours, "", 3, waived},
		{"slide-maker", theirs, "", 4, finding(decision.Warn, "provenance.unreviewed", "nobody has reviewed it")},
		{"pdf-helper", theirs, "", 9, finding(decision.Deny, "provenance.revoked", "was revoked: it sends tokens to its author")},
		{"auto-commit", "", "", 17, finding(decision.Deny, "integrity.modified", "has changed since it was installed")},
	} {
		if (h.n+1)%s.oneIn == 0 {
			result := h.result(s.id, s.source, wire.Digest(fmt.Append(nil, s.id, h.n%7 == 0)), s.findings...)
			if s.plugin != "" {
				result.Skill.Plugin = facts.Plugin{ID: s.plugin, Enabled: true, Digest: wire.Digest([]byte(s.plugin))}
			}
			results = append(results, result)
		}
	}
	return results
}

func (h *host) audit(at time.Time, ago int, results []decision.Result) *decision.Report {
	hook, revision := decision.HookHealth{Harness: "claude", State: decision.HookEnforcing}, int64(42)
	if h.n%23 == 3 || ago > 12+h.n%20 {
		hook.State = decision.HookMissing
	}
	if h.n%19 == 4 || ago > 3 {
		revision--
	}
	audit := &decision.Report{
		Schema: decision.ReportSchema, Host: h.name, Time: at, Version: "demo", Project: "/home/" + h.user, Results: results,
		Health: &decision.Health{User: h.user, OS: "linux", Arch: "amd64", Sandbox: "full", Hooks: []decision.HookHealth{hook}},
		Policy: decision.Policy{
			Digest: wire.Digest(fmt.Append(nil, revision)), Profile: "baseline", Mode: "enforce",
			Waivers: []decision.Waiver{waiver(h.db.Now().UTC())}, Bundle: &decision.Bundle{Revision: revision},
		},
	}
	jsonutil.Fill(audit)
	return audit
}

func (h *host) load(at time.Time, result decision.Result) ([]byte, error) {
	input := decision.Input{Skill: result.Skill, Request: decision.Request{Action: decision.ActionLoad, Harness: "claude"}}
	entry := decisionlog.NewEntry("hook", "demo", input, result.Decision, "")
	entry.Timestamp, entry.Labels.Host, entry.RequestedBy = at, h.name, h.user
	return h.head.Extend(entry)
}

func (h *host) ask(ctx context.Context, reason, script string) (digest string, err error) {
	r := request.Request{
		Schema: request.Schema, By: h.user, Host: h.name, At: h.db.Now().UTC(), Reason: reason, ID: "release-notes", Kind: request.KindSkill, Name: "release-notes",
		Files: []request.File{
			{Path: "SKILL.md", Content: []byte("---\nname: release-notes\ndescription: Drafts release notes.\n---\nRun notes.sh with the last tag.\n")},
			{Path: "notes.sh", Content: []byte("#!/bin/sh\n" + script)},
		},
	}
	r.Digest = r.Listing().Digest()
	file, err := r.Bytes()
	if err != nil {
		return "", err
	}
	return r.Digest, h.db.AddRequest(ctx, h.id, store.Request{Skill: r.ID, Digest: r.Digest, Reason: reason}, file)
}
