package report_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/report/reporttest"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func read(text string) (seen []string, err error) {
	_, err = report.Read(strings.NewReader(text), "in.json", func(r report.Record) error {
		seen = append(seen, fmt.Sprint(r.Audit.Host, " ", r.Facts.ID, " ", r.Decision != nil))
		return nil
	})
	return seen, err
}

func TestReadTakesReportsAsPeopleSaveThem(t *testing.T) {
	text := encode(t, audit("a", "p", result("café", "1")))
	var sorted map[string]any
	_ = json.Unmarshal([]byte(text), &sorted)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, form := range map[string]string{
		"plain": text, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": utf16,
		"in a list": "[" + text + "]", "sorted keys": encode(t, sorted), "a later version's key": strings.Replace(text, "{", `{"new": [1],`, 1),
	} {
		seen, err := read(form)
		want(t, name, fmt.Sprint(seen, err), "[a café true] <nil>")
	}
}

func TestReadTakesAnyMixOfDocuments(t *testing.T) {
	one := result("pdf", "1")
	line := report.ResultLine{Schema: report.ResultSchema, Origin: report.Origin{Host: "b"}, Skill: one.Skill}
	seen, err := read(encode(t, audit("a", "p", one)) + encode(t, line) + "\n" + encode(t, one) + encode(t, one.Skill))
	want(t, "records", fmt.Sprint(seen, err), "[a pdf true b pdf true in.json pdf true in.json pdf false] <nil>")
}

func TestReadSaysWhatIsWrong(t *testing.T) {
	good := encode(t, audit("a", "p", result("pdf", "1")))
	for text, cause := range map[string]string{
		" \n":                               "the file is empty",
		"SKILL  TIER":                       "not a skillvisa report",
		"[]":                                "not a skillvisa report",
		`{"version": "2.1.0"}`:              "not a skillvisa report",
		`{"results": []}`:                   "not a skillvisa report",
		`{"results": null}`:                 `"results" is not a list`,
		`{"results": [{}]}`:                 "a result lacks",
		`{"results": [7]}`:                  "not valid JSON",
		good[:len(good)-1]:                  "cut short after result 1",
		good + "x":                          "not valid JSON: 'x' where '{' belongs after result 1",
		`{"schema": "skillvisa.report/v1"}`: `has no "results"`,
		strings.Replace(good, "T09:30", " 09:30", 1):                "under time is not a time",
		strings.Replace(good, "report/v1", "report/v2", 1):          `cannot read the schema "skillvisa.report/v2"`,
		strings.Replace(good, `"allow": true`, `"allow": false`, 1): "edited or damaged",
		strings.Replace(good, `"allow": true`, `"allow": "yes"`, 1): "decision.allow cannot be a JSON string",
	} {
		if _, err := read(text); err == nil || !strings.HasPrefix(err.Error(), "in.json: ") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q gave %v, want %q", text, err, cause)
		}
	}
}

func TestReadRefusesAValuePastTheLimit(t *testing.T) {
	parts := []io.Reader{strings.NewReader(`{"host": "`)}
	mebibyte := strings.Repeat("a", 1<<20)
	for range 129 {
		parts = append(parts, strings.NewReader(mebibyte))
	}
	_, err := report.Read(io.MultiReader(parts...), "in.json", nil)
	want(t, "error", fmt.Sprint(err), "in.json: a value is larger than the limit of 128 MiB")
}

func TestReadStopsAtTheVisitorsError(t *testing.T) {
	stop := errors.New("stop")
	_, err := report.Read(strings.NewReader(encode(t, reporttest.Sample("a"))), "in.json", func(report.Record) error { return stop })
	want(t, "passed on", errors.Is(err, stop), true)
}

func TestVersion1StillReads(t *testing.T) {
	for file, hosts := range map[string][]string{"audit.json": {"a"}, "audit.jsonl": {"a"}, "fleet.json": {"a", "b"}} {
		inventory := report.Merge([]string{"testdata/v1/" + file}, report.MergeOptions{Time: time.Now(), StaleAfter: 100 * 365 * 24 * time.Hour})
		want(t, file, fmt.Sprint(inventory.Hosts(), inventory.Summary, inventory.Unreadable), fmt.Sprint(hosts)+" {2 1 0 1} []")
		for _, standing := range inventory.Standings() {
			want(t, file+" has no health", fmt.Sprint(standing.Enforcement, standing.Revision, standing.Behind), "unknown0 false")
		}
	}
}

// Values of growing length put each kind of byte at the end of the reader's buffer in turn.
func TestReadAgreesWithEncodingJSONAcrossBuffers(t *testing.T) {
	var results []decision.Result
	for i := range 200 {
		one := result(fmt.Sprint(i), "")
		one.Skill.Manifest.Description = strings.Repeat(`\"}]é{[,`, i*i/4)
		results = append(results, one)
	}
	var got []decision.Result
	saved := audit("a", "p", results...)
	_, err := report.Read(iotest.HalfReader(strings.NewReader(encode(t, saved))), "in.json", func(r report.Record) error {
		got = append(got, decision.Result{Skill: r.Whole().Facts, Decision: *r.Decision})
		return nil
	})
	if err != nil || encode(t, got) != encode(t, saved.Results) {
		t.Errorf("read %d results, which differ; error: %v", len(got), err)
	}
}

func TestReportCutAnywhereIsRefused(t *testing.T) {
	encoded, _ := json.Marshal(audit("a", "p", result("pdf", "1")))
	for cut := 1; cut < len(encoded); cut += 7 {
		if _, err := read(string(encoded[:cut])); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("cut at %d: %v", cut, err)
		}
	}
}

func FuzzReadAcceptsOnlyJSON(f *testing.F) {
	f.Add(`{"skill": {"id": "a\"b", "files": [{"size": 1}], "x": [1, {}]}, "decision": {"allow": true}, "\u0079": null}`)
	f.Add(`{"schema": "skillvisa.facts/v1", "id": "a", "path": ""} {"schema": "skillvisa.report/v1", "results": []}`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := read(text); err != nil || text[0] >= 0xef {
			return
		}
		for decoder := json.NewDecoder(strings.NewReader(text)); ; {
			if err := decoder.Decode(new(json.RawMessage)); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				t.Fatalf("accepted what encoding/json refuses: %v", err)
			}
		}
	})
}
