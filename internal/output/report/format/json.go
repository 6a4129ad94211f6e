package format

import (
	"bufio"

	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func writeJSON(out *bufio.Writer, inventory *report.Inventory) error {
	s := newJSONStream(out, true)
	s.object(func() { pick(inventory.Merged, fleetMembers, auditMembers)(s, inventory) })
	return s.err
}

// auditMembers writes the keys of decision.Report.
func auditMembers(s *jsonStream, inventory *report.Inventory) {
	audit := inventory.Audits[0]
	saved := savedAudit(audit)
	s.member("schema", decision.ReportSchema)
	s.member("host", audit.Host)
	s.member("time", audit.Time)
	s.member("version", audit.Version)
	s.member("project", audit.Project)
	s.member("scope", saved.Scope)
	s.member("summary", inventory.Summary)
	s.member("notices", saved.Notices)
	if audit.Projects != nil {
		s.member("projects", audit.Projects)
	}
	if audit.Health != nil {
		s.member("health", audit.Health)
	}
	s.member("policy", audit.Policy)
	s.array("results", func() {
		for _, skill := range inventory.Skills {
			s.element(decision.Result{Skill: skill.Facts, Decision: *skill.Decision})
		}
	})
}

func fleetMembers(s *jsonStream, inventory *report.Inventory) {
	s.member("schema", report.FleetSchema)
	s.member("time", inventory.Time)
	s.member("version", inventory.Version)
	s.member("summary", inventory.Summary)
	unreadable := inventory.Unreadable
	jsonutil.Fill(&unreadable)
	s.member("unreadable", unreadable)
	s.member("superseded", inventory.Superseded)
	s.member("current_policy", inventory.Policy.Digest)
	s.member("current_revision", inventory.Expected.Revision)
	s.member("outdated_hosts", inventory.Outdated())
	s.member("hosts", inventory.Standings())
	if inventory.Filter.String() != "" {
		s.member("filter", inventory.Filter)
	}
	if inventory.Period != nil {
		s.member("period", inventory.Period)
	}
	s.array("conflicts", func() {
		for _, conflict := range inventory.Conflicts() {
			hosts := map[string][]string{}
			for _, version := range conflict.Versions {
				hosts[version.Facts.Digest] = version.Hosts()
			}
			s.element(struct {
				ID    string              `json:"id"`
				Hosts map[string][]string `json:"hosts_by_digest"`
			}{conflict.ID, hosts})
		}
	})
	if inventory.Changes != nil {
		s.member("changes", inventory.Changes)
	}
	s.member("policies", inventory.Policies())
	index := map[*report.Audit]int{}
	s.array("audits", func() {
		for i, audit := range inventory.Audits {
			index[audit] = i
			s.element(savedAudit(audit))
		}
	})
	s.array("results", func() {
		for _, skill := range inventory.Skills {
			saved, err := skill.Save(index)
			s.fail(err)
			s.element(saved)
		}
	})
}

func savedAudit(audit *report.Audit) report.SavedAudit {
	saved := report.SavedAudit{Origin: audit.Origin(), PolicyDigest: audit.Policy.Digest, Summary: audit.Summary, Notices: audit.Notices, Signer: audit.Signer}
	jsonutil.Fill(&saved)
	saved.Projects, saved.Health, saved.Bundle = audit.Projects, audit.Health, audit.Policy.Bundle
	return saved
}

// writeJSONLines writes a line for each copy or, in a comparison, for each change.
func writeJSONLines(out *bufio.Writer, inventory *report.Inventory) error {
	s := newJSONStream(out, false)
	if inventory.Changes != nil {
		for _, change := range inventory.Changes.Skills {
			s.element(struct {
				Schema string `json:"schema"`
				report.Change
			}{"skillvisa.change/v1", change})
		}
		return s.err
	}
	for _, skill := range inventory.Skills {
		for _, c := range skill.Copies {
			s.element(report.ResultLine{Schema: report.ResultSchema, Origin: c.Audit.Origin(), Skill: c.Whole().Facts, Decision: *c.Decision})
		}
	}
	return s.err
}
