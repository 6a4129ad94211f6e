package format

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

// Table prints merged audits for a terminal. A comparison or a period is shown in place of the inventory.
func Table(p *terminal.Printer, inventory *report.Inventory) {
	switch {
	case inventory.Changes != nil:
		changesTable(p, inventory)
	case inventory.Period != nil:
		periodTables(p, inventory.Period)
	default:
		inventoryTable(p, inventory)
	}
	for _, concern := range inventory.Concerns() {
		var rows [][]string
		for _, host := range concern.Hosts {
			rows = append(rows, []string{host.Host, host.Note})
		}
		p.Line("%s%s:", concern.Title(), currentPolicyText(inventory, concern))
		p.Section(rows, "HOST", "WHY")
	}
	for _, failure := range inventory.Unreadable {
		p.Line("Left out: %s", failure.File)
	}
	if filter := inventory.Filter.String(); filter != "" {
		p.Line("Only: %s", filter)
	}
	s := inventory.Summary
	p.Line("Hosts: %s", enforcementText(inventory.Standings()))
	p.Line("%s on %s: %d allowed, %d warned, %d denied", prose.Count(s.Skills, "skill"), prose.Count(len(inventory.Hosts()), "host"), s.Allowed, s.Warned, s.Denied)
}

// currentPolicyText follows the title of the concern about old policy.
func currentPolicyText(inventory *report.Inventory, concern report.Concern) string {
	if concern.Kind != report.ConcernBehind {
		return ""
	}
	return " (" + policyText(inventory.Policy) + pick(inventory.PolicyBasis == "", "", ", the one "+inventory.PolicyBasis) + ")"
}

func periodTables(p *terminal.Printer, period *report.Period) {
	for _, s := range periodSheets(period) {
		p.Line("%s:%s", s.Title, pick(len(s.Rows) == 0, " none", ""))
		p.Section(s.texts(), strings.Split(strings.ToUpper(strings.Join(s.Header, "\n")), "\n")...)
	}
	p.Line("At the end of the period from %s to %s:", period.From, period.To)
}

func inventoryTable(p *terminal.Printer, inventory *report.Inventory) {
	var rows [][]string
	for _, skill := range inventory.WorstFirst() {
		for _, variant := range skill.Variants() {
			objections := pick(len(variant.Decision.Findings) == 0, "", variant.Objections())
			rows = append(rows, []string{variant.Verdict(), variant.Facts.ID, prose.ShortDigest(variant.Facts.Digest), variant.Facts.Tier, where(inventory, variant), objections, variant.Facts.Origin.Brief()})
		}
	}
	p.Section(rows, "VERDICT", "SKILL", "DIGEST", "TIER", "WHERE", "FINDINGS", "ORIGIN")
	if !inventory.Fleet() {
		return
	}
	rows = nil
	for _, conflict := range inventory.Conflicts() {
		rows = append(rows, []string{conflict.ID, strconv.Itoa(len(conflict.Versions)), conflictText(conflict)})
	}
	p.Section(rows, "ID WITH DIFFERING CONTENT", "CONTENTS", "WHERE")
}

func changesTable(p *terminal.Printer, inventory *report.Inventory) {
	changes := inventory.Changes
	var rows [][]string
	for _, change := range changes.Skills {
		rows = append(rows, []string{change.Kind, changeSubject(change), changePlaces(inventory, change), changeDetail(change)})
	}
	p.Section(rows, "CHANGE", "SKILL", "WHERE", "DETAIL")
	p.Line("%s since %s", pick(len(rows) == 0, "No change", prose.Count(len(rows), "change")), changes.Since.UTC().Format(report.TimeLayout))
	if slices.ContainsFunc(changes.Skills, func(c report.Change) bool { return len(c.Places) > 3 }) {
		p.Line("--format csv lists every place, and --host NAME shows one host's changes.")
	}
	if len(changes.NewHosts) > 0 {
		p.Line("New hosts: %s", prose.Few(20, changes.NewHosts))
	}
}
