// Package prose counts and abbreviates things in the text that people read.
package prose

import (
	"fmt"
	"strings"
)

// ShortDigest is enough of a digest to tell it from others by eye.
func ShortDigest(digest string) string {
	return fmt.Sprintf("%.12s", strings.TrimPrefix(digest, "sha256:"))
}

// Few names the first items of a list and counts the rest.
func Few(limit int, items []string) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}

// Position is "file:line", "file", or empty if there is no file.
func Position(file string, line int) string {
	if file == "" || line <= 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// Count gives a number with its noun, as in "1 skill" and "2 skills".
func Count(n int, noun string) string { return fmt.Sprintf("%d %s", n, Plural(n, noun)) }

// Plural is the form of a regular noun that goes with n.
func Plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}
