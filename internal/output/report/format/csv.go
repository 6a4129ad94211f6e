package format

import (
	"bufio"
	"encoding/csv"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/output/report"
)

// writeCSV writes a row for each copy or, in a comparison, for each place of each change.
func writeCSV(out *bufio.Writer, inventory *report.Inventory) error {
	sheet := csv.NewWriter(out)
	row := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = inertCell(cell)
		}
		_ = sheet.Write(cells)
	}
	if inventory.Changes != nil {
		changeRows(row, inventory.Changes)
	} else {
		copyRows(row, inventory)
	}
	sheet.Flush()
	return sheet.Error()
}

func copyRows(row func(...string), inventory *report.Inventory) {
	row("host", "id", "verdict", "tier", "kind", "version", "path", "source", "harnesses", "digest", "content_digest",
		"signed_by", "approved_by", "license", "files", "denied_by", "warned_by", "waived", "description",
		"policy_digest", "policy_current", "audited_at", "origin_source", "origin_commit", "origin_assurance", "origin_published")
	for _, skill := range inventory.Skills {
		for _, c := range skill.Copies {
			f, joined := c.Facts, func(items []string) string { return strings.Join(items, ", ") }
			row(c.Audit.Host, f.ID, c.Verdict(), f.Tier, f.Kind, f.Manifest.Version, c.Path, c.Source(), joined(c.Harnesses()), f.Digest, f.ContentDigest,
				joined(c.Signers()), joined(c.Approvers()), f.Manifest.License, strconv.Itoa(len(f.Files)),
				joined(c.Rules(report.Failed)), joined(c.Rules(report.Warned)), joined(c.Rules(report.Waived)), oneLine(f.Manifest.Description),
				c.Decision.PolicyDigest, strconv.FormatBool(!inventory.Expected.Behind(&c.Audit.Policy)), c.Audit.Time.UTC().Format(time.RFC3339),
				f.Origin.Source, f.Origin.Commit, f.Origin.Assurance, f.Origin.Published)
		}
	}
}

func changeRows(row func(...string), changes *report.Changes) {
	row("change", "host", "id", "path", "old_digest", "new_digest", "old_tier", "new_tier", "old_decision", "new_decision")
	for _, change := range changes.Skills {
		before, after := change.Before, change.After
		for _, place := range change.Places {
			row(change.Kind, place.Host, change.ID, place.Path, before.Digest, after.Digest, before.Tier, after.Tier, before.Objections, after.Objections)
		}
	}
}

// oneLine joins the lines of a text with spaces.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// inertCell puts an apostrophe before whatever a spreadsheet could take for a formula. That includes
// the text after a semicolon, where a spreadsheet in many locales starts a new cell.
func inertCell(cell string) string {
	parts := strings.Split(escape.Line(cell), ";")
	for i, part := range parts {
		start := strings.TrimLeftFunc(part, func(r rune) bool { return unicode.IsSpace(r) || r == '"' })
		if strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
