package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/report/format"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy/decision"
)

var formatsHelp = "Formats:\n" + format.Help() + "\nEach --format goes to the --output in the same position. Without one, the file's extension chooses."

// render returns what writes the inventory in the target's format.
func (a *app) render(t target, inventory *report.Inventory, table func(*terminal.Printer)) func(io.Writer) error {
	return func(w io.Writer) error {
		if f, found := format.Named(t.format); found {
			return f.Write(w, inventory)
		}
		p := a.printer(w)
		table(p)
		return p.Err()
	}
}

// sayWritten explains the exit code when every result went to a file.
func (a *app) sayWritten(targets []target, inventory *report.Inventory) {
	var files []string
	for _, t := range targets {
		if !isStored(t) {
			return
		}
		files = append(files, t.file)
	}
	if terminal.Is(a.stderr) || inventory.Summary.Denied > 0 {
		fmt.Fprintln(a.stderr, escape.Line(fmt.Sprintf("skillvisa: %s. Wrote %s", format.Headline(inventory), strings.Join(files, ", "))))
	}
}

// failLevel is the value of --fail-on.
type failLevel string

func (l *failLevel) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(l, "fail-on", "exit 1 at this `LEVEL`: deny, warn or never")
}

func (l *failLevel) String() string { return string(*l) }
func (l *failLevel) Type() string   { return "string" }

func (l *failLevel) Set(value string) error {
	if !slices.Contains([]string{decision.Deny, decision.Warn, "never"}, value) {
		return errors.New("choose deny, warn or never")
	}
	*l = failLevel(value)
	return nil
}

func (l *failLevel) exit(summary decision.Summary) error {
	return deniedIf(*l != "never" && summary.Denied > 0 || *l == decision.Warn && summary.Warned > 0)
}
