package format

import (
	"fmt"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/output/look"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Headline is the verdict in one sentence.
func Headline(inventory *report.Inventory) string {
	summary := inventory.Summary
	of := func(n int, one, many string) string {
		return fmt.Sprintf("%s of %s %s", look.Number(n), look.Count(summary.Skills, "skill"), pick(n == 1, one, many))
	}
	switch {
	case summary.Skills == 0:
		return pick(len(inventory.Audits) == 0, "No audit could be read", "No skills were found")
	case summary.Denied > 0:
		return of(summary.Denied, "is denied", "are denied")
	case summary.Warned > 0:
		return "Nothing is denied; " + of(summary.Warned, "has warnings", "have warnings")
	}
	return pick(summary.Skills == 1, "The one skill is allowed", "All "+look.Number(summary.Skills)+" skills are allowed")
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// where names a skill's folder, or in a fleet its hosts.
func where(inventory *report.Inventory, skill *report.Skill) string {
	if inventory.Fleet() {
		return prose.Few(3, skill.Hosts())
	}
	return skill.ShortPath()
}

// changePlaces names the folders, or in a fleet the hosts, where a change was seen.
func changePlaces(inventory *report.Inventory, change report.Change) string {
	var places []string
	for _, place := range change.Places {
		places = append(places, pick(inventory.Fleet(), place.Host, place.Path))
	}
	return prose.Few(3, places)
}

// changeDetail says what differs.
func changeDetail(change report.Change) string {
	before, after := change.Before, change.After
	if change.Kind != report.Changed {
		state := pick(change.Kind == report.Went, before, after)
		return strings.TrimSpace(prose.ShortDigest(state.Digest) + " " + state.Objections)
	}
	var parts []string
	for _, part := range [][3]string{
		{"content", prose.ShortDigest(before.Digest), prose.ShortDigest(after.Digest)},
		{"tier", before.Tier, after.Tier},
		{"decision", before.Objections, after.Objections},
	} {
		if part[1] != part[2] {
			parts = append(parts, fmt.Sprintf("%s %s → %s", part[0], part[1], part[2]))
		}
	}
	return strings.Join(parts, "; ")
}

// levelWord is deny, warn or waived.
func levelWord(finding decision.Finding) string {
	return [...]string{report.Failed: decision.Deny, report.Warned: decision.Warn, report.Waived: "waived"}[report.OutcomeOf(finding)]
}

// hostsText names a lone host, and counts several.
func hostsText(hosts []string) string {
	if len(hosts) == 1 {
		return hosts[0]
	}
	return look.Count(len(hosts), "host")
}

// conflictText lists the contents that one id has across a fleet.
func conflictText(conflict report.Conflict) string {
	var versions []string
	for _, version := range conflict.Versions {
		versions = append(versions, prose.ShortDigest(version.Facts.Digest)+" on "+hostsText(version.Hosts()))
	}
	return prose.Few(4, versions)
}

// findingText is the message with its place, and with why a denial only warns.
func findingText(finding decision.Finding) string {
	text := strings.TrimSpace(prose.Position(finding.File, finding.Line) + " " + finding.Message)
	if finding.Deferred != "" {
		text += "; would be denied (" + finding.Deferred + ")"
	}
	return text
}

func waiverText(waiver *decision.Waiver) string {
	if waiver == nil {
		return ""
	}
	return fmt.Sprintf("Waived by %s until %s: %s", waiver.Owner, waiver.Expires, waiver.Reason)
}
