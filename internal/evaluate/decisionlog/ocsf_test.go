package decisionlog

import (
	"reflect"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func TestOCSFClassAndOutcome(t *testing.T) {
	warning := func(deferred string) decision.Decision {
		return decision.Decision{Allow: true, Findings: []decision.Finding{{Rule: "a.b", Level: decision.Warn, Deferred: deferred}}}
	}
	for _, c := range []struct {
		action string
		answer decision.Decision
		// want is category_uid, type_uid, action_id, disposition_id and severity_id.
		want     []any
		required string
	}{
		{"load", decision.Decision{Allow: true}, []any{6, 600302, 1, 1, 1}, "api"},
		{"load", decision.Decision{}, []any{6, 600302, 2, 2, 3}, "src_endpoint"},
		{"load", warning(""), []any{6, 600302, 1, 1, 2}, "resources"},
		{"load", warning("observe"), []any{6, 600302, 3, 17, 3}, "actor"},
		{"approve", decision.Decision{Allow: true}, []any{6, 600399, 1, 1, 1}, "api"},
		{"install", decision.Decision{}, []any{6, 600201, 2, 2, 3}, "app"},
		{"remove", decision.Decision{Allow: true}, []any{6, 600202, 1, 1, 1}, "app"},
		{"run", decision.Decision{Allow: true}, []any{1, 100701, 1, 1, 1}, "process"},
	} {
		entry := NewEntry("hook", "1", decision.Input{Skill: &facts.Skill{ID: "pdf"}, Request: decision.Request{Action: c.action}}, c.answer, "")
		event := Line{Entry: &entry, Text: []byte("as logged")}.OCSF()
		got := []any{event["category_uid"], event["type_uid"], event["action_id"], event["disposition_id"], event["severity_id"]}
		if !reflect.DeepEqual(got, c.want) || event[c.required] == nil || event["raw_data"] != "as logged" {
			t.Errorf("%s, %s: got %v, want %v and %s in %v", c.action, c.answer.Verdict(), got, c.want, c.required, event)
		}
	}
}
