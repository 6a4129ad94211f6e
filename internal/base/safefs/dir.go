package safefs

import (
	"slices"
	"strings"
)

// Entries lists the folder, sorted by name. Past limit names it stops with ErrTooLarge.
func (d *Dir) Entries(limit int) ([]Entry, error) {
	entries, err := d.read(limit)
	if err != nil {
		return nil, err
	}
	if len(entries) > limit {
		return nil, ErrTooLarge
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// Open opens the regular file at a slash-separated path below the folder, following no link on the way.
func (d *Dir) Open(path string) (*File, error) {
	first, rest, nested := strings.Cut(path, "/")
	if first == ".." || first == "" {
		return nil, ErrNotRegular
	}
	if !nested {
		return d.File(first)
	}
	child, err := d.Dir(first)
	if err != nil {
		return nil, err
	}
	defer child.Close()
	return child.Open(rest)
}

// List is Entries for the folder at path, following links in path.
func List(path string, limit int) ([]Entry, error) {
	dir, err := OpenDir(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Entries(limit)
}
