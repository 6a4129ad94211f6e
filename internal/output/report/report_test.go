package report_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/report/reporttest"
	"github.com/skillvisa/skillvisa/policy/decision"
)

var (
	audit   = reporttest.Audit
	result  = reporttest.Result
	finding = reporttest.Finding
)

func encode(t testing.TB, value any) string {
	t.Helper()
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func save(t testing.TB, reports ...*decision.Report) string {
	files := map[string]string{}
	for i, saved := range reports {
		files[fmt.Sprintf("%d/audit.json", i)] = encode(t, saved)
	}
	return testkit.Tree(t, files)
}

func merge(t testing.TB, reports ...*decision.Report) *report.Inventory {
	return report.Merge([]string{save(t, reports...)}, report.MergeOptions{Time: reporttest.Time()})
}

func want[T any](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if !reflect.DeepEqual(got, wanted) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, wanted)
	}
}

func TestMergeGroupsByDigestAndKeepsEachHostsDecision(t *testing.T) {
	denied := finding(decision.Deny, "provenance.unreviewed", "unreviewed")
	inventory := merge(t,
		audit("a", "new", result("pdf", "v1"), result("notes", "notes")),
		audit("b", "new", result("pdf", "v1", denied), result("renamed", "notes")),
		audit("c", "old", result("pdf", "v2")))

	want(t, "summary", inventory.Summary, decision.Summary{Skills: 3, Allowed: 2, Denied: 1})
	worst := inventory.WorstFirst()[0]
	want(t, "hosts of the denied content", worst.Hosts(), []string{"a", "b"})
	want(t, "verdicts", []string{worst.Copies[0].Audit.Host, worst.Copies[0].Verdict(), worst.Copies[1].Verdict()}, []string{"b", "deny", "allow"})
	want(t, "variants", len(worst.Variants()), 2)
	conflicts := inventory.Conflicts()
	if len(conflicts) != 1 || conflicts[0].ID != "pdf" || !slices.Equal(conflicts[0].Versions[1].Hosts(), []string{"c"}) {
		t.Errorf("conflicts: %+v", conflicts)
	}
	want(t, "outdated", inventory.Outdated(), []string{"c"})
}

func TestNamedPolicyIsCurrentDuringARollout(t *testing.T) {
	dir := save(t, audit("a", "old"), audit("b", "old"), audit("c", "new"))
	inventory := report.Merge([]string{dir}, report.MergeOptions{Time: reporttest.Time(), CurrentPolicy: reporttest.Digest("new")})
	want(t, "outdated", inventory.Outdated(), []string{"a", "b"})
}

func TestNewestAuditOfEachScopeCounts(t *testing.T) {
	older, elsewhere := audit("a", "p", result("removed", "1")), audit("a", "p", result("vendored", "2"))
	older.Time, elsewhere.Scope = older.Time.Add(-time.Hour), []string{"vendor"}
	inventory := merge(t, audit("a", "p", result("kept", "3")), older, elsewhere)
	var ids []string
	for _, skill := range inventory.Skills {
		ids = append(ids, skill.Facts.ID)
	}
	want(t, "ids", ids, []string{"kept", "vendored"})
	want(t, "superseded", inventory.Superseded, 1)
}

func TestSkillsOfWhichNothingWasReadStayApart(t *testing.T) {
	first, second := result("a", ""), result("b", "")
	first.Skill.Files, second.Skill.Files = nil, nil
	want(t, "skills", merge(t, audit("x", "p", first), audit("y", "p", second)).Summary.Skills, 2)
}

func TestOneHostsFactsNeverReplaceAnothers(t *testing.T) {
	honest, other := result("pdf", "v1"), result("pdf", "v1")
	other.Skill.Observed, other.Skill.Manifest.Requirements[1].Installed = nil, "yes"
	copies := merge(t, audit("a", "p", honest), audit("b", "p", other)).Skills[0].Copies
	want(t, "a's facts", copies[0].Whole().Facts, honest.Skill)
	want(t, "b's facts", copies[1].Whole().Facts, other.Skill)
}

func TestCorruptFileIsNamedAndLeftOutWhole(t *testing.T) {
	text := encode(t, reporttest.Sample("broken"))
	dir := testkit.Tree(t, map[string]string{
		"good.json": encode(t, reporttest.Sample("good")), "cut.json": text[:len(text)-200],
		"facts.jsonl": encode(t, result("pdf", "v1").Skill), "notes.txt": "not read", ".git/x.json": "not read",
	})
	inventory := report.Merge([]string{dir}, report.MergeOptions{})
	want(t, "hosts", inventory.Hosts(), []string{"good"})
	want(t, "skills", inventory.Summary.Skills, 4)
	failures := inventory.Unreadable
	if len(failures) != 2 || !strings.HasSuffix(failures[0].File, "cut.json") || !strings.Contains(failures[0].Message, "cut short after result 3") ||
		!strings.Contains(failures[1].Message, "facts without decisions") {
		t.Errorf("failures: %+v", failures)
	}
	want(t, "failures of an empty folder", len(report.Merge([]string{t.TempDir()}, report.MergeOptions{}).Unreadable), 1)
}

func TestCompareAcrossAFleet(t *testing.T) {
	denied := finding(decision.Deny, "provenance.unreviewed", "unreviewed")
	old := merge(t,
		audit("a", "p", result("same", "s"), result("edited", "1"), result("gone", "g"), result("judged", "j")),
		audit("b", "p", result("edited", "1")), audit("silent", "p", result("unknown", "u")))
	now := merge(t,
		audit("a", "p", result("same", "s"), result("edited", "2"), result("judged", "j", denied)),
		audit("b", "p", result("edited", "2")), audit("new", "p", result("fresh", "f")))
	now.Compare(old)
	var got []string
	for _, change := range now.Changes.Skills {
		got = append(got, fmt.Sprint(change.Kind, " ", change.ID, " ", len(change.Places), " ", change.After.Objections))
	}
	want(t, "changes", got, []string{"changed judged 1 deny: provenance.unreviewed", "changed edited 2 allow", "appeared fresh 1 allow", "went gone 1 "})
	want(t, "hosts", [][]string{now.Changes.NewHosts, now.Changes.SilentHosts}, [][]string{{"new"}, {"silent"}})
}

func TestCompareIgnoresWhereCIRan(t *testing.T) {
	moved := audit("runner-2", "p", result("pdf", "v1"))
	moved.Project, moved.Results[0].Skill.Path = `D:\a\app`, `D:\a\app\skills\pdf`
	now := merge(t, moved)
	now.Compare(merge(t, audit("runner-1", "p", result("pdf", "v1"))))
	want(t, "changes", len(now.Changes.Skills), 0)
}

func outcomes(saved *decision.Report, ids ...string) map[string]string {
	all := map[string]string{}
	for _, framework := range report.Matrix(report.FromAudit(saved).Rules()) {
		for _, control := range framework.Controls {
			all[control.ID] = control.Outcome().String()
			if control.Partial() {
				all[control.ID] += " in part"
			}
		}
	}
	maps.DeleteFunc(all, func(id, _ string) bool { return !slices.Contains(ids, id) })
	return all
}

func TestMatrixTellsOutcomesApart(t *testing.T) {
	wanted := map[string]string{
		"AST09": "failed", "AST04": "warned", "AST02": "waived", "SI-7": "passed", "ACME-7": "passed", "AST01": "passed in part",
		"AST05": "not assessed", "AST06": "not assessed", "AST10": "not assessed",
	}
	want(t, "outcomes", outcomes(reporttest.Sample("a"), slices.Collect(maps.Keys(wanted))...), wanted)
}

func TestSilenceOfARuleThatCouldNotJudgeIsNoPass(t *testing.T) {
	for name, saved := range map[string]*decision.Report{
		"no skills":      audit("a", "p"),
		"not read whole": audit("a", "p", result("big", "1", finding(decision.Deny, "integrity.incomplete", "too large"))),
		"policy failed":  audit("a", "p", result("odd", "1", finding(decision.Deny, "policy.error", "timed out"))),
	} {
		want(t, name, outcomes(saved, "AST04")["AST04"], "not assessed")
	}
}

func TestWaiverHoldsThroughItsLastDay(t *testing.T) {
	saved := reporttest.Sample("a")
	for now, remaining := range map[string]string{
		"2026-12-01T09:30:00Z": "10 days left", "2026-12-11T23:59:59Z": "last day",
		"2026-12-12T01:00:00+02:00": "last day", "2026-12-12T00:00:00Z": "expired",
	} {
		saved.Time, _ = time.Parse(time.RFC3339, now)
		waivers := report.FromAudit(saved).Waivers()
		want(t, now, fmt.Sprint(len(waivers), waivers[0].Skills, " ", waivers[0].Remaining()), "1 1 "+remaining)
	}
}

func TestFindingsNamePathsFromTheProject(t *testing.T) {
	saved := audit("a", "p", result("pdf", "1", finding(decision.Warn, "a.b", "/work/app/x hides /srv/work/app/x and /work/apple/x; approve '/work/app/a b'")))
	want(t, "message", report.FromAudit(saved).Skills[0].Findings()[0].Message, "./x hides /srv/work/app/x and /work/apple/x; approve './a b'")
	want(t, "the decision itself", saved.Results[0].Decision.Findings[0].Message[:11], "/work/app/x")
}

func TestRuleWithNothingToCheckIsNoEvidence(t *testing.T) {
	signed, locked := result("a", "1"), result("b", "2")
	signed.Skill.Signatures = []facts.Signature{{Status: "verified"}}
	locked.Skill.Pins = []facts.Pin{{Source: "lock", Status: "match"}}
	for wanted, results := range map[string][]decision.Result{
		"map[CM-14:passed CM-2:not assessed]":           {signed},
		"map[CM-14:not assessed CM-2:passed]":           {locked},
		"map[CM-14:passed in part CM-2:passed in part]": {signed, locked},
	} {
		saved := audit("a", "p", results...)
		saved.Policy.Rules = []decision.Rule{
			{ID: "signature.invalid", Applies: true, Controls: []string{"CM-14"}},
			{ID: "integrity.lock_mismatch", Applies: true, Controls: []string{"CM-2"}},
			{ID: "command.drift", Applies: true, Controls: []string{"CM-2"}},
		}
		want(t, "outcomes of an audit whose rules do not say what they assess", fmt.Sprint(outcomes(saved, "CM-14", "CM-2")), wanted)
		saved.Policy.Rules = []decision.Rule{
			{ID: "new.signed", Applies: true, Controls: []string{"CM-14"}, Assesses: []string{"signatures"}},
			{ID: "new.locked", Applies: true, Controls: []string{"CM-2"}, Assesses: []string{"pins.apm", "pins.lock"}},
		}
		want(t, "outcomes", fmt.Sprint(outcomes(saved, "CM-14", "CM-2")), wanted)
	}
}
