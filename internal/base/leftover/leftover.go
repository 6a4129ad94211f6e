// Package leftover recognises the files that an operating system or an archiver puts beside a user's own.
package leftover

import (
	"bytes"
	"path"
	"strings"
)

// HeadSize is how much of a file Is needs.
const HeadSize = 8

// Named reports whether a slash-separated path has the name of such a file.
func Named(name string) bool { return magic(name) != "" }

// Is goes by both the name and the first bytes, so that renaming code does not make it a leftover.
func Is(name string, head []byte) bool {
	start := magic(name)
	return start != "" && bytes.HasPrefix(head, []byte(start))
}

func magic(name string) string {
	switch base := path.Base(name); {
	case strings.HasPrefix(base, "._"): // AppleDouble, which macOS puts in archives and on foreign disks.
		return "\x00\x05\x16\x07\x00\x02\x00\x00"
	case base == ".DS_Store":
		return "\x00\x00\x00\x01Bud1"
	case strings.EqualFold(base, "Thumbs.db"), strings.EqualFold(base, "ehthumbs.db"):
		return "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
	}
	return ""
}
