package decisionlog

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func TestEntryHoldsNoSecret(t *testing.T) {
	input := decision.Input{
		Skill:   &facts.Skill{ID: "pdf", Manifest: facts.Manifest{Description: "SECRET", Extra: map[string]any{"token": "SECRET"}}},
		Command: &facts.Command{Executable: "deploy", Arguments: []string{"push", "--token=SECRET"}},
	}
	answer := decision.Decision{Findings: []decision.Finding{
		{Message: "fetches https://bot:SECRET@example.com/a.sh?key=SECRET and runs it"},
		{Message: "push passes --token=SECRET"},
	}}
	entry := NewEntry("run", "1.0.0", input, answer, "from https://SECRET@example.com/skills.git")
	line, err := seal(&entry)
	must(t, err)
	if strings.Contains(string(line), "SECRET") {
		t.Errorf("the line holds a secret: %s", line)
	}
	got := []string{entry.Result.Findings[0].Message, entry.Result.Findings[1].Message}
	if want := []string{"fetches https://***@example.com/a.sh?*** and runs it", "push passes ***"}; !slices.Equal(got, want) {
		t.Errorf("messages are %q, want %q", got, want)
	}
	if !strings.Contains(answer.Findings[1].Message, "SECRET") {
		t.Error("logging changed the caller's decision")
	}
}

func TestManyFindingsDoNotCrowdOutARule(t *testing.T) {
	findings := slices.Repeat([]decision.Finding{{Rule: "a.noisy", Level: "warn"}}, 5000)
	findings = append(findings, decision.Finding{Rule: "z.decisive", Level: "deny"})
	result := NewEntry("check", "", decision.Input{}, decision.Decision{Findings: findings}, "").Result
	if len(result.Findings) != maxFindings+1 || result.Findings[maxFindings].Rule != "z.decisive" || result.Omitted != 5000-maxFindings {
		t.Errorf("kept %d findings and omitted %d", len(result.Findings), result.Omitted)
	}
}

func TestFilter(t *testing.T) {
	entry := entryFor("finance/wallet")
	entry.RequestedBy, entry.Input.Request.Harness = "ci", "claude"
	entry.Result.Findings = []decision.Finding{{Rule: "provenance.shadowing", Waived: true}, {Rule: "manifest.identity"}}
	now, later := entry.Timestamp, entry.Timestamp.Add(time.Second)
	for _, pair := range [][2]Filter{
		{{Skill: "finance/*"}, {Skill: "wallet"}},
		{{Skill: entry.Input.Skill.Digest[:15]}, {Skill: "sha256:x"}},
		{{Rule: "provenance.*"}, {Rule: "integrity.*"}},
		{{Waived: true}, {Waived: true, Rule: "manifest.identity"}},
		{{Event: "check"}, {Event: "run"}},
		{{Verdict: "warn"}, {Verdict: "allow"}},
		{{Harness: "claude"}, {Harness: "codex"}},
		{{User: "ci"}, {User: "root"}},
		{{Since: now}, {Since: later}},
		{{Until: later}, {Until: now}},
	} {
		if !pair[0].Match(&entry) || pair[1].Match(&entry) {
			t.Errorf("want a match for %+v and none for %+v", pair[0], pair[1])
		}
	}
}

func TestFilterSeesEveryCandidate(t *testing.T) {
	entry := entryFor("pdf")
	waived := decision.Finding{Waived: true, Waiver: &decision.Waiver{Rule: "provenance.shadowing"}}
	entry.AddCandidates([]decision.Result{{Skill: &facts.Skill{Digest: "sha256:ab"}, Decision: decision.Decision{Findings: []decision.Finding{waived}}}})
	if filter := (Filter{Skill: "sha256:ab", Rule: "provenance.shadowing", Waived: true}); !filter.Match(&entry) {
		t.Errorf("no match in %+v", entry.Input)
	}
}

func TestPeriod(t *testing.T) {
	now := time.Date(2026, 12, 10, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"2026-12-01":                "2026-12-01 00:00:00 to 2026-12-02 00:00:00",
		"2026-12-01T09:00:00+01:00": "2026-12-01 08:00:00 to 2026-12-01 08:00:00",
		"7d":                        "2026-12-03 12:00:00 to 2026-12-03 12:00:00",
		"90m":                       "2026-12-10 10:30:00 to 2026-12-10 10:30:00",
		"7":                         "", "01/02/2026": "", "-1h": "",
	} {
		var filter Filter
		got := ""
		if filter.SetPeriod(text, text, now) == nil {
			got = filter.Since.UTC().Format(time.DateTime) + " to " + filter.Until.UTC().Format(time.DateTime)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
