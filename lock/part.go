package lock

import (
	"slices"
	"strings"
)

// Part returns what Read would list for the folder or file at a path in this listing, given the files visited there by their
// paths in it. It returns nil where only a read of its own can tell: if the part is empty, or has links, gaps or a .git.
func (l *Listing) Part(top string, files []File) *Listing {
	if len(files) == 0 || len(l.Gaps) > 0 || slices.ContainsFunc(files, func(file File) bool { return atOrBelow(file.Path, ".git") }) ||
		slices.ContainsFunc(l.Links, func(link Link) bool { return atOrBelow(link.Path, top) || atOrBelow(top, link.Path) }) {
		return nil
	}
	part := &Listing{Files: slices.SortedFunc(slices.Values(files), func(a, b File) int { return comparePaths(a.Path, b.Path) })}
	for _, name := range l.Unpinned {
		if name, inside := strings.CutPrefix(name, top+"/"); inside && !slices.ContainsFunc(files, func(file File) bool { return file.Path == name }) {
			part.Unpinned = append(part.Unpinned, name)
		}
	}
	return part
}
