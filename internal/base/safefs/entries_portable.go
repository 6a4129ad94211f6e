//go:build !linux

package safefs

import (
	"errors"
	"io"
	"os"
)

// readEntries stops once it has more than limit.
func readEntries(folder *os.File, limit int) ([]Entry, error) {
	var entries []Entry
	for len(entries) <= limit {
		batch, err := folder.ReadDir(1024)
		for _, entry := range batch {
			entries = append(entries, Entry{entry.Name(), entry.Type()})
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}
