package format

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/report/reporttest"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T any](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if !reflect.DeepEqual(got, wanted) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, wanted)
	}
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func everyFormat() []Format {
	return append(All(), Format{Name: Default, ShowsChanges: true, write: func(out *bufio.Writer, inventory *report.Inventory) error {
		p := terminal.New(out, workdir.Place{})
		Table(p, inventory)
		return p.Err()
	}})
}

func render(t testing.TB, name string, inventory *report.Inventory) string {
	t.Helper()
	formats := everyFormat()
	format := formats[slices.IndexFunc(formats, func(f Format) bool { return f.Name == name })]
	var out bytes.Buffer
	must(t, format.Write(&out, inventory))
	return out.String()
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func mergeTexts(t testing.TB, texts ...string) *report.Inventory {
	files := map[string]string{}
	for i, text := range texts {
		files[fmt.Sprint(i, ".json")] = text
	}
	return report.Merge([]string{testkit.Tree(t, files)}, report.MergeOptions{Time: reporttest.Time(), Version: "1.0.0"})
}

func merge(t testing.TB, audits ...*decision.Report) *report.Inventory {
	var texts []string
	for _, audit := range audits {
		texts = append(texts, render(t, "json", report.FromAudit(audit)))
	}
	return mergeTexts(t, texts...)
}

func sample() *report.Inventory { return report.FromAudit(reporttest.Sample("laptop")) }

func fleet(t testing.TB, hosts int) *report.Inventory {
	var audits []*decision.Report
	for n := range hosts {
		audits = append(audits, reporttest.FleetHost(n))
	}
	return merge(t, audits...)
}

func TestJSONIsTheReport(t *testing.T) {
	audit := reporttest.Sample("laptop")
	audit.Scope, audit.Projects, audit.Health = []string{"skills"}, []string{"/work/app"}, &decision.Health{User: "ann"}
	text := render(t, "json", report.FromAudit(audit))
	want(t, "decoded", decode[*decision.Report](t, text), audit)
	// A field added to the report must be added to the streaming writer too.
	want(t, "keys", len(decode[map[string]any](t, text)), reflect.TypeFor[decision.Report]().NumField())
}

func TestFleetDocumentReadsBackWithoutLoss(t *testing.T) {
	first := fleet(t, 20)
	text := render(t, "json", first)
	again := mergeTexts(t, text)
	want(t, "failures", len(again.Unreadable), 0)
	if render(t, "json", again) != text || render(t, "jsonl", again) != render(t, "jsonl", first) {
		t.Error("a fleet document changed by being read and written again")
	}
	document := decode[struct {
		Outdated  []string `json:"outdated_hosts"`
		Conflicts []any
	}](t, text)
	want(t, "outdated", document.Outdated, []string{"laptop-0019"})
	want(t, "has conflicts", len(document.Conflicts) > 0, true)
}

func TestJSONLinesReadBack(t *testing.T) {
	text := render(t, "jsonl", sample())
	want(t, "lines", strings.Count(text, "\n"), 4)
	want(t, "again", render(t, "jsonl", mergeTexts(t, text)), text)
}

func TestChangesShowInEveryFormatThatClaimsThem(t *testing.T) {
	now := merge(t, reporttest.Audit("a", "p", reporttest.Result("kept", "2")))
	now.Compare(merge(t, reporttest.Audit("a", "p", reporttest.Result("kept", "1"), reporttest.Result("dropped", "3"))))
	for _, format := range everyFormat() {
		text := render(t, format.Name, now)
		want(t, format.Name, strings.Contains(text, "dropped") && strings.Contains(text, prose.ShortDigest(reporttest.Digest("1"))), format.ShowsChanges)
	}
}

func TestEveryFormatWritesNothingFoundAndNothingRead(t *testing.T) {
	for _, format := range everyFormat() {
		render(t, format.Name, report.FromAudit(reporttest.Audit("a", "p")))
		text := render(t, format.Name, mergeTexts(t, "{"))
		if format.Name != "jsonl" && format.Name != "csv" {
			wantText(t, text, "0.json")
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestEveryFormatReportsAFailedWrite(t *testing.T) {
	for _, format := range everyFormat() {
		want(t, format.Name, errors.Is(format.Write(fullDisk{}, sample()), io.ErrShortWrite), true)
	}
}

func TestMarkdown(t *testing.T) {
	wantText(t, render(t, "markdown", sample()),
		"## skillvisa: 1 of 4 skills is denied\n", "| 4 | 1 | 1 | 2 | 1 |\n",
		"- **`scraper`** `external` at `/opt/vendor/scraper`\n  - deny `provenance.unreviewed`",
		"warn `manifest.identity`: `SKILL.md:2 calls itself my-notes`", "until `2026-12-11` (10 days left)")
}

func TestMarkdownFitsAComment(t *testing.T) {
	var results []decision.Result
	for i := range 500 {
		finding := reporttest.Finding(pick(i%2 == 0, "deny", "warn"), "a.b", strings.Repeat("long ", 500))
		results = append(results, reporttest.Result(fmt.Sprint(i), "", finding, finding, finding, finding, finding, finding))
	}
	text := render(t, "markdown", report.FromAudit(reporttest.Audit("a", "p", results...)))
	want(t, "fits", len(text) < 65_536, true)
	wantText(t, text, "more; the HTML and JSON reports list all", "<sub>skillvisa")
}

func TestJUnitFailsOnlyDeniedSkills(t *testing.T) {
	text := render(t, "junit", sample())
	wantText(t, text, `tests="4" failures="1" errors="0"`, `name="charts (skills/charts)"`, `<failure message="deny: provenance.unreviewed"`, "Waived by appsec until 2026-12-11")
	want(t, "failures", strings.Count(text, "<failure"), 1)
}

func FuzzReadThenWrite(f *testing.F) {
	small := reporttest.Audit("a", "p", reporttest.Sample("a").Results[3])
	f.Add(render(f, "json", report.FromAudit(small)))
	f.Add(render(f, "jsonl", report.FromAudit(small)))
	f.Add(render(f, "json", merge(f, small, reporttest.Audit("b", "p", small.Results...))))
	f.Add(`{"skill": {}, "decision": {"findings": [{"waived": true}, {}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		inventory := mergeTexts(t, text)
		want(t, "read or refused", len(inventory.Audits) == 0 || len(inventory.Unreadable) == 0, true)
		for _, format := range everyFormat() {
			wantInert(t, format.Name, render(t, format.Name, inventory))
		}
	})
}

func TestAFileNameChoosesItsFormat(t *testing.T) {
	for file, name := range map[string]string{
		"a.json": "json", "A.CDX.JSON": "cyclonedx", "a.sarif.json": "sarif", "a.htm": "html", "a.junit": "junit", "a.md/b": "", "a.txt": "txt",
	} {
		want(t, file, ForFile(file), name)
	}
}
