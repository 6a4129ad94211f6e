// Package format writes an inventory in each output format. Writers stream: none holds more than one skill's output.
package format

import (
	"bufio"
	"io"

	"github.com/skillvisa/skillvisa/internal/output/report"
)

// Format is one way to write an inventory.
type Format struct {
	Name string
	// ShowsChanges is true if the format has a place for report.Changes.
	ShowsChanges bool
	// write leaves errors from the writer to Flush, which repeats the first.
	write func(*bufio.Writer, *report.Inventory) error
}

// All lists the formats but for Table, which needs a terminal's printer.
func All() []Format {
	return []Format{
		{"json", true, writeJSON},
		{"jsonl", true, writeJSONLines},
		{"sarif", false, writeSARIF},
		{"junit", false, writeJUnit},
		{"markdown", true, writeMarkdown},
		{"cyclonedx", false, writeCycloneDX},
		{"csv", true, writeCSV},
		{"html", true, writeHTML},
	}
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
		return err
	}
	return buffered.Flush()
}
