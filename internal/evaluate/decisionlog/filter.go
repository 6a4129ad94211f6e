package decisionlog

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/policy/decision"
)

// Filter selects entries. An empty field selects all.
type Filter struct {
	// Skill is an id, an id pattern, a path, or the start of a digest. Rule is an id or a pattern.
	Skill, Rule                   string
	Event, Verdict, Harness, User string
	// Since is inclusive and Until exclusive.
	Since, Until time.Time
	// Waived selects the decisions that relied on a waiver.
	Waived bool
	// Observed selects the decisions with a denial that observe mode made a warning.
	Observed bool
	// Path is the real path that Skill names, if it is taken for one.
	Path string
}

// Validate refuses a verdict that no entry can have, which would look like an empty log.
func (f *Filter) Validate() error {
	if !slices.Contains([]string{"", "allow", decision.Warn, decision.Deny}, f.Verdict) {
		return fmt.Errorf("%q is not a verdict; choose allow, warn or deny", f.Verdict)
	}
	return nil
}

// events are the entrances that write to the log. A Go program may name its own.
var events = []string{"approve", "check", "hook", "install", "library", "remove", "repo", "restore", "revoke", "run", "serve", "sync", "trust", "withdraw"}

// CheckEvent refuses an event that is neither one of ours nor in the log, which would look like an empty log.
func (l Log) CheckEvent(event string) error {
	if event == "" || slices.Contains(events, event) {
		return nil
	}
	matched, err := l.Select(Filter{Event: event}, 0, func(Line) error { return nil }, func(Line) {})
	if err == nil && matched == 0 {
		err = fmt.Errorf("%q is not an event; choose one of %s", event, strings.Join(events, ", "))
	}
	return err
}

// SetPeriod reads each bound as a day in UTC, which counts whole, an RFC 3339 time, or an age such as 7d or 90m.
func (f *Filter) SetPeriod(since, until string, now time.Time) (err error) {
	if f.Since, err = parseBound(since, now, 0); err == nil {
		f.Until, err = parseBound(until, now, 1)
	}
	return err
}

func parseBound(text string, now time.Time, daysAfterDate int) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day.AddDate(0, 0, daysAfterDate), nil
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return now.UTC().AddDate(0, 0, -int(days)), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write 2026-12-01, 2026-12-01T09:00:00Z, 7d or 12h", text)
}

// Match reports whether the entry passes every part of the filter.
func (f *Filter) Match(entry *Entry) bool {
	is := func(want, have string) bool { return want == "" || want == have }
	wanted := func(finding decision.Finding) bool {
		return (f.Rule == "" || matches(f.Rule, finding.Rule)) && (finding.Waived || !f.Waived) &&
			(finding.Deferred == "observe" || !f.Observed)
	}
	skills, findings := slices.Clip(entry.Input.Candidates), slices.Clip(entry.Result.Findings)
	for _, candidate := range skills {
		for _, waiver := range candidate.Waivers {
			findings = append(findings, decision.Finding{Rule: waiver.Rule, Waived: true})
		}
	}
	if entry.Input.Skill != nil {
		skills = append(skills, *entry.Input.Skill)
	}
	return is(f.Event, entry.Labels.Event) && is(f.Verdict, entry.Result.Verdict()) &&
		is(f.Harness, entry.Input.Request.Harness) && is(f.User, entry.RequestedBy) &&
		!entry.Timestamp.Before(f.Since) && (f.Until.IsZero() || entry.Timestamp.Before(f.Until)) &&
		(f.Skill == "" || slices.ContainsFunc(skills, f.matchSkill)) &&
		(f.Rule == "" && !f.Waived && !f.Observed || slices.ContainsFunc(findings, wanted))
}

func (f *Filter) matchSkill(skill Skill) bool {
	if strings.HasPrefix(f.Skill, "sha256:") {
		return strings.HasPrefix(skill.Digest, f.Skill) || strings.HasPrefix(skill.ContentDigest, f.Skill)
	}
	return f.Skill == skill.Path || f.Path != "" && f.Path == skill.Path || matches(f.Skill, skill.ID)
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name
}
