package sarif

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func logWith(run string) string {
	return `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint", "rules": [
		{"id": "R1", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "uses {0}"}}}]}}, ` + run + `}]}`
}

func resultAt(artifact, fields string) string {
	return `{"locations": [{"physicalLocation": {"artifactLocation": ` + artifact + `, "region": {"startLine": 3}}}], ` + fields + `}`
}

// load reads log, in which $DIR is a folder of skills, and returns the evidence for one of them.
func load(t *testing.T, log string) ([]facts.Evidence, error) {
	t.Helper()
	dir := testkit.Tree(t, map[string]string{"skills/my notes/run.py": "", "skills/my notes-2/run.py": "", "out/near.py": ""})
	testkit.Write(t, dir, map[string]string{"out/scan.sarif": strings.ReplaceAll(log, "$DIR", "/"+strings.TrimPrefix(filepath.ToSlash(dir), "/"))})
	set, err := Load(dir, []string{"out/scan.sarif"})
	if err != nil {
		return nil, err
	}
	return set.For(&facts.Skill{Path: filepath.Join(dir, "skills", "my notes")}), nil
}

func TestEveryWayToNameAFile(t *testing.T) {
	const context = `"artifacts": [{"location": {"uri": "skills/my%20notes/run.py"}}],
		"originalUriBaseIds": {"ROOT": {"uri": "file://$DIR/"}, "SKILLS": {"uri": "skills/", "uriBaseId": "ROOT"}}, `
	want := []facts.Evidence{{Tool: "lint", Rule: "R1", Level: "error", Message: "uses eval", File: "run.py", Line: 3}}
	for _, artifact := range []string{
		`{"uri": "skills/my%20notes/run.py"}`,
		`{"uri": "./skills/my notes/run.py", "uriBaseId": "%SRCROOT%"}`,
		`{"uri": "skills\\my notes\\run.py"}`,
		`{"uri": "file://$DIR/skills/my%20notes/run.py"}`,
		`{"uri": "my%20notes/run.py", "uriBaseId": "SKILLS"}`,
		`{"uri": "../skills/my notes/run.py"}`,
		`{"index": 0}`,
	} {
		found := resultAt(artifact, `"ruleIndex": 0, "message": {"id": "m", "arguments": ["eval"]}`)
		got, err := load(t, "\ufeff"+logWith(context+`"results": [`+found+`,`+found+`]`))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", artifact, got, err)
		}
	}
}

func TestWhichResultsCount(t *testing.T) {
	const own = `{"uri": "skills/my notes/run.py"}`
	results := []string{
		resultAt(own, `"ruleId": "passed", "kind": "pass"`),
		resultAt(own, `"ruleId": "fixed", "baselineState": "absent"`),
		resultAt(own, `"ruleId": "muted", "suppressions": [{"kind": "inSource"}]`),
		resultAt(`{"uri": "skills/my notes"}`, `"ruleId": "folder", "level": "note"`),
		resultAt(`{"uri": "skills/my notes-2/run.py"}`, `"ruleId": "neighbour"`),
		resultAt(`{"uri": "deleted.py"}`, `"ruleId": "gone"`),
	}
	for i := range 2 * maxPerRule {
		results = append(results, resultAt(own, fmt.Sprintf(`"ruleId": "many", "message": {"text": "%d"}`, i)))
	}
	got, err := load(t, logWith(`"results": [`+strings.Join(results, ",")+`]`))
	if err != nil || len(got) != maxPerRule+2 {
		t.Fatalf("got %+v, %v", got, err)
	}
	folder := facts.Evidence{Tool: "lint", Rule: "folder", Level: "note", Line: 3}
	muted := facts.Evidence{Tool: "lint", Rule: "muted", Level: "warning", File: "run.py", Line: 3, Suppressed: true}
	if got[0] != folder || got[len(got)-1] != muted {
		t.Errorf("got %+v and %+v", got[0], got[len(got)-1])
	}
}

func TestLogsThatWouldPassForCleanAreRefused(t *testing.T) {
	for log, want := range map[string]string{
		"":                                 "out/scan.sarif:1: not valid JSON",
		"{\n\"runs\": 1}":                  "out/scan.sarif:2: ",
		`{"findings": []}`:                 "is not SARIF 2.1.0",
		`{"version": "1.0.0", "runs": []}`: "is not SARIF 2.1.0",
		logWith(`"results": null`):         "lint did not finish",
		logWith(`"results": [], "invocations": [{"executionSuccessful": false}]`):       "lint did not finish",
		logWith(`"results": [` + resultAt(`{"uri": "run.py"}`, `"ruleId": "R1"`) + `]`): `only for files that are not here, such as "run.py"`,
	} {
		if _, err := load(t, log); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", log, err, want)
		}
	}
	if got, err := load(t, logWith(`"results": []`)); err != nil || got == nil || len(got) > 0 {
		t.Errorf("a clean log: got %v, %v", got, err)
	}
}
