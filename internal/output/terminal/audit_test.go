package terminal

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func audited(width int, results ...decision.Result) string {
	report := &decision.Report{Results: results}
	for _, result := range results {
		report.Summary.Add(&result.Decision)
	}
	var out strings.Builder
	(&Printer{w: &out, width: width}).Audit(report)
	return out.String()
}

func TestALaptopFitsTwoScreens(t *testing.T) {
	var results []decision.Result
	for i := range 130 {
		plugin := fmt.Sprintf("kit%d@shop", i%9)
		result := decision.Result{Skill: &facts.Skill{ID: fmt.Sprintf("kit%d:skill-%d", i%9, i), Plugin: facts.Plugin{ID: plugin}}}
		if result.Decision.Allow = i%9 == 0; !result.Decision.Allow {
			result.Decision.Findings = []decision.Finding{{Rule: "provenance.unreviewed", Level: decision.Deny, Message: "nobody has reviewed this external skill from plugin " + plugin}}
		}
		result.Decision.Findings = append(result.Decision.Findings,
			decision.Finding{Rule: fmt.Sprint("content.rule", i%7), Level: decision.Warn, Message: fmt.Sprint("does thing ", i), Remedy: "Stop it."})
		results = append(results, result)
	}
	text := audited(80, results...)
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) > 46 || strings.Count(text, "deny provenance.unreviewed: all 1") != 8 || strings.Index(text, "warn  kit0@shop: 15 warned") < strings.LastIndex(text, "deny ") {
		t.Errorf("got %d lines:\n%s", len(lines), text)
	}
	for _, line := range lines {
		if displayWidth(line) > 80 {
			t.Errorf("%q would wrap", line)
		}
	}
}

func TestOnlyARecordedSourceMakesAGroup(t *testing.T) {
	from := func(id, assurance string) decision.Result {
		origin := facts.Origin{OriginRecord: facts.OriginRecord{Source: "github.com/acme/skills", Assurance: assurance}}
		return decision.Result{Skill: &facts.Skill{ID: id, Origin: origin, Root: facts.Root{Path: "/skills"}}, Decision: decision.Decision{Allow: true}}
	}
	text := audited(0, from("a", facts.AssuranceRecorded), from("b\x1b[2J", facts.AssuranceClaimed), from("c", facts.AssuranceVerified))
	if !strings.Contains(text, "github.com/acme/skills: 2 allowed (a, c)") || !strings.Contains(text, "/skills: 1 allowed (b") || strings.Contains(text, "\x1b") {
		t.Error(text)
	}
}
