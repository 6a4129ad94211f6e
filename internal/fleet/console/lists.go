package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/internal/fleet/store"
	"github.com/skillvisa/skillvisa/internal/output/report"
)

func param(r *http.Request, name string) string { return strings.TrimSpace(r.FormValue(name)) }

// Hosts finds the page that a request's parameters ask for, as do Subjects, Decisions and Requests.
func (c Console) Hosts(r *http.Request) (store.Page[store.Host], error) {
	return c.Store.Hosts(r.Context(), store.HostFilter{Search: param(r, "q"), Concern: param(r, "concern"), After: param(r, "after")})
}

// Subjects finds skills, plugins or sources.
func (c Console) Subjects(r *http.Request) (store.Page[store.Tally], error) {
	kind := cmp.Or(param(r, "kind"), store.KindSkill)
	if kind != store.KindSkill && kind != store.KindPlugin && kind != store.KindSource {
		return store.Page[store.Tally]{}, fmt.Errorf("%w: kind must be skill, plugin or source", store.ErrMalformed)
	}
	return c.Store.Subjects(r.Context(), store.SubjectFilter{Kind: kind, Search: param(r, "q"), Verdict: param(r, "verdict"), After: param(r, "after")})
}

// Decisions finds log entries.
func (c Console) Decisions(r *http.Request) (store.Page[store.Decision], error) {
	return c.Store.Decisions(r.Context(), store.DecisionFilter{
		Host: param(r, "host"), Verdict: param(r, "verdict"), Event: param(r, "event"), Skill: param(r, "skill"), Plugin: param(r, "plugin"),
		Source: param(r, "source"), From: param(r, "from"), To: param(r, "to"), After: param(r, "after"),
	})
}

// Requests finds requests for review.
func (c Console) Requests(r *http.Request) (store.Page[store.Request], error) {
	return c.Store.Requests(r.Context(), store.RequestFilter{State: param(r, "state"), After: param(r, "after")})
}

func (c Console) hosts(r *http.Request) (map[string]any, error) {
	page, err := c.Hosts(r)
	return map[string]any{"Page": page, "Concerns": store.ConcernKinds()}, err
}

func (c Console) waivers(r *http.Request) (store.Page[store.Waiver], error) {
	return c.Store.Waivers(r.Context(), param(r, "after"))
}

type decisionRow struct {
	store.Decision
	// Other names a subject that is no skill.
	Other, Harness, Objections, Note string
}

func (c Console) decisions(r *http.Request) (store.Page[decisionRow], error) {
	found, err := c.Decisions(r)
	page := store.Page[decisionRow]{Next: found.Next}
	for _, d := range found.Items {
		row := decisionRow{Decision: d}
		var entry decisionlog.Entry
		if json.Unmarshal(d.Entry, &entry) == nil {
			name, _ := entry.Subject()
			change := entry.Input.Request.Change
			row.Other, row.Harness, row.Note = cmp.Or(name, change.Command, change.Path), entry.Input.Request.Harness, entry.Result.Note
			if findings := entry.Result.Findings; len(findings) > 0 {
				judged := report.Copy{Audit: new(report.Audit), Decision: &entry.Result.Decision}
				row.Objections, row.Note = judged.Objections(), cmp.Or(row.Note, judged.Findings()[0].Message)
			}
		}
		page.Items = append(page.Items, row)
	}
	return page, err
}
