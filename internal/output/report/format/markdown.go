package format

import (
	"bufio"
	"fmt"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/output/report"
)

// markdownBudget keeps the text within the 65,536 characters of a GitHub comment.
const (
	markdownBudget    = 56_000
	markdownListItems = 25
	longestCode       = 400
)

// markdown puts all outside text in code spans and none in tables. Backslashes would not stop
// mentions and bare links, and renderers disagree about a pipe in a cell.
type markdown struct {
	out     *bufio.Writer
	written int
}

func writeMarkdown(out *bufio.Writer, inventory *report.Inventory) error {
	m, summary := &markdown{out: out}, inventory.Summary
	waivers := inventory.Waivers()
	m.printf("## skillvisa: %s\n\n", Headline(inventory))
	m.printf("| Skills | Denied | Allowed with warnings | Allowed | Open waivers |\n|--:|--:|--:|--:|--:|\n| %d | %d | %d | %d | %d |\n",
		summary.Skills, summary.Denied, summary.Warned, summary.Allowed, report.OpenWaivers(waivers))
	if filter := inventory.Filter.String(); filter != "" {
		m.printf("\nOnly: %s\n", code(filter))
	}
	if period := inventory.Period; period != nil {
		m.printf("\nThat is the state at the end of the period from %s to %s.\n", period.From, period.To)
	}
	for _, concern := range inventory.Concerns() {
		section(m, concern.Title(), concern.Hosts, func(host report.HostNote) string { return code(host.Host) + ": " + code(host.Note) })
	}
	section(m, "Audits left out", inventory.Unreadable, func(f report.Failure) string { return code(f.File) + ": " + code(f.Message) })
	m.changes(inventory)
	m.period(inventory.Period)
	for _, verdict := range [][2]string{{"deny", "Denied"}, {"warn", "Allowed with warnings"}} {
		var skills []*report.Skill
		for _, skill := range inventory.Skills {
			if skill.Verdict() == verdict[0] {
				skills = append(skills, skill)
			}
		}
		section(m, verdict[1], skills, func(skill *report.Skill) string { return markdownSkill(inventory, skill) })
	}
	section(m, "Waivers", waivers, func(w *report.Waiver) string {
		return fmt.Sprintf("%s for %s, owner %s, until %s (%s): %s", code(w.Rule), code(w.Skill), code(w.Owner), code(w.Expires), w.Remaining(), code(oneLine(w.Reason)))
	})
	if inventory.Fleet() {
		section(m, "Ids with differing content", inventory.Conflicts(), func(c report.Conflict) string { return code(c.ID) + ": " + code(conflictText(c)) })
	}
	section(m, "Notices", inventory.Notices(), code)
	m.printf("\n<sub>skillvisa %s · policy %s · %s · %s</sub>\n", code(inventory.Version), code(inventory.Policy.Digest),
		prose.Count(len(inventory.Hosts()), "host"), inventory.Time.UTC().Format(time.RFC3339))
	return nil
}

func (m *markdown) printf(format string, args ...any) {
	n, _ := fmt.Fprintf(m.out, format, args...)
	m.written += n
}

func section[T any](m *markdown, title string, items []T, text func(T) string) {
	if len(items) > 0 {
		m.printf("\n### %s\n\n", title)
	}
	for i, item := range items {
		line := text(item)
		if i == markdownListItems || m.written+len(line) > markdownBudget {
			m.printf("- and %d more; the HTML and JSON reports list all\n", len(items)-i)
			return
		}
		m.printf("- %s\n", line)
	}
}

func (m *markdown) changes(inventory *report.Inventory) {
	changes := inventory.Changes
	if changes == nil {
		return
	}
	since := changes.Since.UTC().Format(report.TimeLayout)
	if changes.Reversed {
		m.printf("\n**Note: %s.**\n", Reversed)
	}
	if len(changes.Skills) == 0 {
		m.printf("\nNo skill changed since %s.\n", since)
	}
	section(m, "Changes since "+since, changes.Skills, func(c report.Change) string {
		return fmt.Sprintf("%s %s (%s): %s", code(changeSubject(c)), c.Kind, code(changePlaces(inventory, c)), code(changeDetail(c)))
	})
	section(m, "New hosts", changes.NewHosts, code)
}

func (m *markdown) period(period *report.Period) {
	if period == nil {
		return
	}
	for _, s := range periodSheets(period) {
		section(m, s.Title, s.texts(), func(row []string) string {
			text := code(row[0])
			for i, value := range row[1:] {
				if value != "" {
					text += " · " + strings.ToLower(s.Header[i+1]) + " " + code(value)
				}
			}
			return text
		})
	}
}

func markdownSkill(inventory *report.Inventory, skill *report.Skill) string {
	const findingsShown = 5
	worst := skill.Variants()[0]
	text := fmt.Sprintf("**%s** %s %s %s", code(worst.Facts.ID), code(worst.Facts.Tier), pick(inventory.Fleet(), "on", "at"), code(where(inventory, worst)))
	if origin := worst.Facts.Origin.Brief(); origin != "" {
		text += " from " + code(origin)
	}
	findings := worst.Findings()
	for i, finding := range findings {
		if i == findingsShown {
			return fmt.Sprintf("%s\n  - and %d more", text, len(findings)-i)
		}
		text += fmt.Sprintf("\n  - %s %s: %s", levelWord(finding), code(finding.Rule), code(findingText(finding)))
		if finding.Remedy != "" && report.OutcomeOf(finding) == report.Failed && (i == 0 || finding.Remedy != findings[i-1].Remedy) {
			text += "\\\n    To fix: " + code(oneLine(finding.Remedy))
		}
	}
	return text
}

// code makes a code span whose fence is longer than any run of backticks within.
func code(text string) string {
	text = escape.Line(text)
	if cut := fmt.Sprintf("%.*s", longestCode, text); cut != text {
		text = cut + "…"
	}
	return escape.MarkdownCode(text)
}
