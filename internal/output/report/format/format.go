// Package format writes an inventory in each output format. Writers stream: none holds more than one skill's output.
package format

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/skillvisa/skillvisa/internal/output/report"
)

// Format is one way to write an inventory.
type Format struct {
	Name string
	// Extensions are the endings of the file names that choose the format.
	Extensions []string
	Help       string
	// ShowsChanges is true if the format has a place for report.Changes.
	ShowsChanges bool
	// write leaves errors from the writer to Flush, which repeats the first.
	write func(*bufio.Writer, *report.Inventory) error
}

// Default names the format that Table prints. It needs a terminal's printer, so it is not among All.
const Default = "table"

// All lists the formats. A new one needs only its line here.
func All() []Format {
	return []Format{
		{"json", []string{".json"}, "all facts and decisions", true, writeJSON},
		{"jsonl", []string{".jsonl"}, "a line of JSON for each result", true, writeJSONLines},
		{"sarif", []string{".sarif", ".sarif.json"}, "findings for code scanning", false, writeSARIF},
		{"junit", []string{".xml"}, "test results for CI", false, writeJUnit},
		{"markdown", []string{".md"}, "a summary for a pull request", true, writeMarkdown},
		{"cyclonedx", []string{".cdx.json"}, "a bill of materials", false, writeCycloneDX},
		{"csv", []string{".csv"}, "rows for a spreadsheet", true, writeCSV},
		{"html", []string{".html", ".htm"}, "one page for a browser", true, writeHTML},
	}
}

// Names lists Default and then the other formats; with changes set, only those that can show changes.
func Names(changes bool) []string {
	names := []string{Default}
	for _, format := range All() {
		if format.ShowsChanges || !changes {
			names = append(names, format.Name)
		}
	}
	return names
}

// Help describes each format on a line.
func Help() string {
	help := fmt.Sprintf("  %-10s for a terminal (the default)\n", Default)
	for _, format := range All() {
		help += fmt.Sprintf("  %-10s %s (%s)\n", format.Name, format.Help, strings.Join(format.Extensions, ", "))
	}
	return help
}

// ForFile names the format with the longest extension that the file has. Any other extension is taken for a format's name.
func ForFile(file string) string {
	file = strings.ToLower(file)
	name, longest := strings.TrimPrefix(filepath.Ext(file), "."), 0
	for _, format := range All() {
		for _, extension := range format.Extensions {
			if strings.HasSuffix(file, extension) && len(extension) > longest {
				name, longest = format.Name, len(extension)
			}
		}
	}
	return name
}

// Named finds one of All.
func Named(name string) (Format, bool) {
	for _, format := range All() {
		if format.Name == name {
			return format, true
		}
	}
	return Format{}, false
}

// Write writes the inventory.
func (f Format) Write(out io.Writer, inventory *report.Inventory) error {
	buffered := bufio.NewWriterSize(out, 64<<10)
	if err := f.write(buffered, inventory); err != nil {
		// An encoder wraps a failure of out in its own name. An empty write repeats that failure as it was.
		_, outErr := buffered.Write(nil)
		return cmp.Or(outErr, err)
	}
	return buffered.Flush()
}

// PeriodNames lists the formats that have a place for report.Period.
func PeriodNames() []string { return []string{Default, "json", "markdown", "html"} }
