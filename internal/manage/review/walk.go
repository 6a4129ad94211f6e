package review

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prompt"
	"github.com/skillvisa/skillvisa/internal/base/prose"
)

// Walk shows a person one item after another, and records what they decide.
type Walk struct {
	Person *prompt.Person
	// Reason, if set, is given for each approval without asking.
	Reason          string
	Approve, Revoke func(item *Item, reason string) error
}

// Through returns how many items still wait. Ending the input is the same as quitting.
func (w Walk) Through(q *Queue) (left int, err error) {
	left = len(q.Items)
	for i, item := range q.Items {
		w.Person.Page(item.Text())
		question := fmt.Sprintf("%d of %d: %s?", i+1, len(q.Items), item.Name)
		if item.Unseen {
			question += " Its bytes are not here, so an approval is recorded as unseen."
		}
		choice, err := w.Person.Choose(question, "skip", "approve", "revoke", "quit")
		if choice == "skip" {
			continue
		}
		reason, record := w.Reason, w.Approve
		if choice == "revoke" {
			reason, record = "", w.Revoke
		}
		for err == nil && choice != "quit" && reason == "" {
			reason, err = w.Person.Ask("Why? The next reader sees this:")
		}
		if choice == "quit" || errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = record(item, reason)
		}
		if err != nil {
			return left, err
		}
		left--
	}
	return left, nil
}

// Text is all that a reviewer reads of an item. What its subjects have gained comes before any of their text.
func (item *Item) Text() string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(escape.Line(fmt.Sprintf(format, args...)) + "\n") }
	line("")
	line("== %s", item.Name)
	for _, asked := range item.Asked {
		line("The request says that %s on %s asks: %s", asked.By, asked.Host, asked.Reason)
	}
	if len(item.Hosts) > 0 {
		line("On %s: %s", prose.Count(len(item.Hosts), "host"), prose.Few(10, item.Hosts))
	}
	for _, w := range item.Subjects {
		line("")
		if origin := w.Origin.Brief(); origin != "" {
			line("From %s", origin)
		}
		out.WriteString(w.Diff.summary())
		if len(w.Findings) > 0 {
			out.WriteString("\nPolicy finds:\n")
		}
		for _, f := range w.Findings {
			line("  %s %s: %s", f.Level, f.Rule, strings.TrimSpace(prose.Position(f.File, f.Line)+" "+f.Message))
		}
	}
	for _, w := range item.Subjects {
		if len(item.Subjects) > 1 {
			line("")
			line("== %s", w.ID)
		}
		out.WriteString(w.Diff.patches(true))
	}
	return out.String()
}

// Row is the item's line in a table: its name, verdict, origin, the version it is compared with, what it has gained, and its lines.
func (item *Item) Row() []string {
	first, verdict, since := item.Subjects[0], "allow", "new"
	var gains []string
	for _, w := range item.Subjects {
		if verdict != "deny" && w.Verdict != "allow" {
			verdict = w.Verdict
		}
		if isApproval(w.Diff.Since) {
			since = fmt.Sprintf("%s, %.10s", w.Diff.Since.By, w.Diff.Since.At)
		}
		for _, gain := range slices.Concat(w.Diff.Components, w.Diff.Gained) {
			if gain.Capability != "skill" && gain.Capability != "command" && !slices.Contains(gains, gain.Capability) {
				gains = append(gains, gain.Capability)
			}
		}
	}
	name, lines := item.Name, fmt.Sprint(item.Lines)
	if name != first.ID {
		name += " (" + prose.Count(len(item.Subjects), "skill") + ")"
	}
	if item.Unseen {
		lines = "not here"
	}
	return []string{name, verdict, first.Origin.Brief(), since, prose.Few(4, gains), lines}
}
