// Package terminal prints tables and decisions for people. All text passes through package escape.
package terminal

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"
	"golang.org/x/term"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// Printer writes to one stream. After a failed write it does nothing more, and Err says why.
type Printer struct {
	w      io.Writer
	where  workdir.Place
	colour bool
	// width is 0 where there is no terminal to fit.
	width int
	err   error
}

// New returns a Printer for w. It uses colour only if w is a terminal and NO_COLOR is not set. Paths are shortened from where.
func New(w io.Writer, where workdir.Place) *Printer {
	p := &Printer{w: w, where: where}
	if file, ok := w.(*os.File); ok && Is(w) {
		p.width, _, _ = term.GetSize(int(file.Fd()))
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		p.width = columns
	}
	return p
}

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Err is the first error in writing.
func (p *Printer) Err() error { return p.err }

func (p *Printer) write(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.w, text)
	}
}

// Line prints one line, with any control character in it escaped.
func (p *Printer) Line(format string, args ...any) {
	p.write(escape.Line(fmt.Sprintf(format, args...)) + "\n")
}

// Path shortens a path for display.
func (p *Printer) Path(path string) string { return p.where.Short(path) }

// paint colours the words that carry a verdict, and leaves other text as it is.
func (p *Printer) paint(word string) string {
	var code string
	switch word {
	case "deny", "fail", "error", "modified", "missing":
		code = "31"
	case "warn", "waived", "outdated":
		code = "33"
	case "allow", "ok", "pass":
		code = "32"
	}
	if !p.colour || code == "" {
		return word
	}
	return "\x1b[" + code + "m" + word + "\x1b[0m"
}

const (
	columnGap      = "  "
	minColumnWidth = 8
)

// Table prints rows under a header. On a terminal, cells are broken over lines to fit.
func (p *Printer) Table(header []string, rows [][]string) {
	// A last column that no row fills is left out.
	if last := len(header) - 1; len(rows) > 0 && !slices.ContainsFunc(rows, func(row []string) bool { return row[last] != "" }) {
		header = header[:last]
	}
	cells := make([][]string, 0, len(rows)+1)
	widths := make([]int, len(header))
	for _, row := range append([][]string{header}, rows...) {
		row = slices.Clone(row[:len(header)])
		for i := range row {
			row[i] = escape.Line(row[i])
			widths[i] = max(widths[i], displayWidth(row[i]))
		}
		cells = append(cells, row)
	}
	p.narrow(widths)
	for _, row := range cells {
		for i := range row {
			row[i] = strings.Join(wrap(row[i], widths[i]), "\n")
		}
		row[0] = p.paint(row[0])
	}

	var text strings.Builder
	table := tablewriter.NewTable(&text,
		tablewriter.WithRendition(tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{Lines: tw.LinesNone, Separators: tw.SeparatorsNone}}),
		tablewriter.WithPadding(tw.Padding{Right: columnGap, Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone), tablewriter.WithRowAlignment(tw.AlignLeft),
	)
	if p.err == nil {
		p.err = table.Bulk(cells)
	}
	if p.err == nil {
		p.err = table.Render()
	}
	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	p.write(trimmed.String())
}

// Section prints a table and an empty line, or nothing if there are no rows.
func (p *Printer) Section(rows [][]string, header ...string) {
	if len(rows) > 0 {
		p.Table(header, rows)
		p.write("\n")
	}
}

// narrow takes from the widest columns until the table fits.
func (p *Printer) narrow(widths []int) {
	total := (len(widths) - 1) * len(columnGap)
	for _, width := range widths {
		total += width
	}
	for ; p.width > 0 && total > p.width && slices.Max(widths) > minColumnWidth; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
}

func displayWidth(text string) int {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		return len(text)
	}
	return twwidth.Width(text)
}

// wrap breaks text after a space or slash where it can, and anywhere where it must.
func wrap(text string, width int) []string {
	if width <= 0 || displayWidth(text) <= width {
		return []string{text}
	}
	var lines []string
	start, lastBreak, used := 0, 0, 0
	for i, r := range text {
		for used += displayWidth(string(r)); used > width && i > start; {
			end := i
			if lastBreak > start {
				end = lastBreak
			}
			lines = append(lines, strings.TrimRight(text[start:end], " "))
			start, used = end, displayWidth(text[end:i])+displayWidth(string(r))
		}
		if r == ' ' || r == '/' {
			lastBreak = i + 1
		}
	}
	return append(lines, text[start:])
}
