package format

import (
	"encoding/csv"
	"encoding/xml"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/report/reporttest"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// hostile holds markup, a formula, pipes, terminal escapes and hidden characters, and marks each piece with EVIL.
const hostile = "=EVIL(1);@EVIL | `EVIL`` </pre></script><script>document.title='EVIL'</script><img src=EVIL.png>\" onfocus=\"EVIL() " +
	"[EVIL](EVIL.html) ]]> {0} \\| \x1b[2J\u009b2J\u202e\U000e0041\x00\r\n# EVIL\n::error::EVIL"

// poison puts hostile text in every string of a value, and an element in every list, so that a field added later is covered too.
func poison(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(hostile)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		poison(value.Elem())
	case reflect.Slice:
		if value.Type() != reflect.TypeFor[[]decision.Result]() {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
			poison(value.Index(0))
		}
	case reflect.Struct:
		for described, field := range value.Fields() {
			if field.CanSet() && described.Tag.Get("json") != "-" {
				poison(field)
			}
		}
	default:
	}
}

func hostileAudit(host string) *decision.Report {
	var audit decision.Report
	poison(reflect.ValueOf(&audit).Elem())
	audit.Host, audit.Time, audit.Policy.Digest, audit.Results = hostile+host, reporttest.Time(), hostile+host, make([]decision.Result, 3)
	for i := range audit.Results {
		result := &audit.Results[i]
		poison(reflect.ValueOf(result).Elem())
		result.Skill.Digest = host + strings.Repeat(hostile, i+1)
		result.Decision.Allow, result.Decision.Findings[0].Waived = i > 0, i == 2
	}
	return &audit
}

// hostileInventories are an audit, and a fleet with changes, a period and an unreadable file.
func hostileInventories(t testing.TB) map[string]*report.Inventory {
	compared := merge(t, hostileAudit("a"), hostileAudit("b"))
	compared.Compare(merge(t, hostileAudit("a"), hostileAudit("c")))
	compared.Unreadable = append(compared.Unreadable, report.Failure{File: hostile, Message: hostile})
	compared.Period, compared.Filter.Skills = new(report.Period), []string{hostile}
	poison(reflect.ValueOf(compared.Period).Elem())
	compared.Period.From, compared.Period.To, compared.Period.Weeks[0].Start = "2026-12-01", "2026-12-01", "2026-12-01"
	return map[string]*report.Inventory{"audit": report.FromAudit(hostileAudit("")), "fleet": compared}
}

func wantInert(t testing.TB, name, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if escape.Text(line) != line || strings.HasPrefix(strings.TrimSpace(line), "::") && name != "html" {
			t.Fatalf("%s holds a control character or a CI command: %.300q", name, line)
		}
	}
}

func TestHostileTextStaysTextInEveryFormat(t *testing.T) {
	checks := map[string]func(*testing.T, string){"csv": checkCSV, "markdown": checkMarkdown, "junit": checkJUnit, "html": checkHTML, "sarif": checkSARIF}
	for kind, inventory := range hostileInventories(t) {
		for _, format := range everyFormat() {
			t.Run(kind+"/"+format.Name, func(t *testing.T) {
				text := render(t, format.Name, inventory)
				wantText(t, text, "EVIL")
				wantInert(t, format.Name, text)
				if check := checks[format.Name]; check != nil {
					check(t, text)
				}
			})
		}
	}
}

func TestJSONKeepsHostileTextExactly(t *testing.T) {
	audit := hostileAudit("")
	want(t, "results", decode[decision.Report](t, render(t, "json", report.FromAudit(audit))).Results, audit.Results)
}

func checkCSV(t *testing.T, text string) {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	want(t, "one line a row", len(rows), strings.Count(text, "\n"))
	formula := regexp.MustCompile(`(^|;)\s*[-=+@]`)
	for _, row := range rows {
		for _, cell := range row {
			if formula.MatchString(cell) {
				t.Fatalf("a spreadsheet would compute %q", cell)
			}
		}
	}
}

// checkMarkdown removes code spans as CommonMark finds them: from a run of backticks to the next run as long.
func checkMarkdown(t *testing.T, text string) {
	runs := regexp.MustCompile("`+|[^`]+")
	for line := range strings.Lines(text) {
		fence := ""
		for _, run := range runs.FindAllString(line, -1) {
			switch {
			case run == fence:
				fence = ""
			case fence == "" && run[0] == '`':
				fence = run
			case (fence == "" || line[0] == '|') && strings.Contains(run, "EVIL"):
				t.Fatalf("outside a code span, or in a table: %s", line)
			}
		}
		want(t, "open fence", fence, "")
	}
}

func checkJUnit(t *testing.T, text string) {
	var suites struct {
		Tests int         `xml:"tests,attr"`
		Cases []junitCase `xml:"testsuite>testcase"`
	}
	must(t, xml.Unmarshal([]byte(text), &suites))
	want(t, "cases", len(suites.Cases), suites.Tests)
	wantText(t, suites.Cases[0].Name, escape.Line(hostile))
}

func checkHTML(t *testing.T, text string) {
	want(t, "scripts", strings.Count(text, "<script"), 1)
	want(t, "markup", strings.Contains(text, "<img") || strings.Contains(text, `" onfocus`), false)
}

func checkSARIF(t *testing.T, text string) {
	for _, result := range decode[sarifLog](t, text).Runs[0].Results {
		wantText(t, result.Message.Text, `\[EVIL\](EVIL.html)`, "{{0}}")
	}
}

func TestOrdinaryCellsAreUnchanged(t *testing.T) {
	for _, cell := range []string{"", "pdf-tools", "a@example.com", "1.10", "deny: a.b; warn: c.d", "技能"} {
		want(t, "cell", inertCell(cell), cell)
	}
	want(t, "formula", inertCell(" -2+3"), "' -2+3")
}
