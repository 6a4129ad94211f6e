package format

import (
	"strconv"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

// Table prints merged audits for a terminal. A comparison shows its changes in place of the inventory.
func Table(p *terminal.Printer, inventory *report.Inventory) {
	if inventory.Changes != nil {
		changesTable(p, inventory)
	} else {
		inventoryTable(p, inventory)
	}
	if outdated := inventory.Outdated(); len(outdated) > 0 {
		p.Line("Not on the current policy (%s, the one %s): %s", prose.ShortDigest(inventory.Policy.Digest), inventory.PolicyBasis, prose.Few(20, outdated))
	}
	if hosts := inventory.Observing(); len(hosts) > 0 {
		p.Line("OBSERVE MODE, where denials show as warnings: %s", prose.Few(20, hosts))
	}
	for _, failure := range inventory.Unreadable {
		p.Line("Left out: %s", failure.File)
	}
	s := inventory.Summary
	p.Line("%s on %s: %d allowed, %d warned, %d denied", prose.Count(s.Skills, "skill"), prose.Count(len(inventory.Hosts()), "host"), s.Allowed, s.Warned, s.Denied)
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
		rows = append(rows, []string{change.Kind, change.ID, changePlaces(inventory, change), changeDetail(change)})
	}
	p.Section(rows, "CHANGE", "SKILL", "WHERE", "DETAIL")
	p.Line("%s since %s", pick(len(rows) == 0, "No change", prose.Count(len(rows), "change")), changes.Since.UTC().Format(report.TimeLayout))
	if len(changes.NewHosts) > 0 {
		p.Line("New hosts: %s", prose.Few(20, changes.NewHosts))
	}
	if len(changes.SilentHosts) > 0 {
		p.Line("No longer reporting: %s", prose.Few(20, changes.SilentHosts))
	}
}
