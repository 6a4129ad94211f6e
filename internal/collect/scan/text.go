package scan

import (
	"path"
	"slices"
	"strings"
)

// The scanners work out strings as far as the source shows them. These marks stand for
// the rest. Each is a rare letter, so that marked text still lexes in every language.
const (
	// hole is a part that is not known.
	hole = "\ua66e"
	// skillFolder is the skill's own folder.
	skillFolder = "\ua66c"
	// downloaded, followed by a host, is what that host sent.
	downloaded = hole + "\ua66a"
	// temporary is a new temporary file or folder.
	temporary = "/tmp/" + hole
)

const (
	// maxChoices bounds the values that one expression may have. More become a hole.
	maxChoices = 64
	// maxJoinedLength bounds a string made from others, which could double on every line.
	maxJoinedLength = 16 << 10
)

func known(text string) bool { return !strings.Contains(text, hole) }

func concat(left, right string) string {
	switch {
	case left == "" || right == "":
		return left + right
	case len(left)+len(right) > maxJoinedLength:
		right = hole
	}
	if right == hole && strings.HasSuffix(left, hole) {
		return left
	}
	return left + right
}

func joinPath(left, right string) string {
	if left == "" || strings.HasPrefix(right, "/") || strings.HasPrefix(right, "~") || strings.HasPrefix(right, skillFolder) {
		return right
	}
	return concat(strings.TrimSuffix(left, "/")+"/", right)
}

func parentFolder(text string) string {
	if !known(text) || path.Clean(text) == skillFolder || text == "." || text == "~" {
		return hole
	}
	if !strings.HasPrefix(text, skillFolder) {
		return path.Dir(text)
	}
	if parent := path.Join(text, ".."); strings.HasPrefix(parent, skillFolder) {
		return parent
	}
	return hole
}

// union adds more to choices, without changing either. other stands for all that do not fit.
func union[T comparable](choices, more []T, other T) []T {
	if len(choices) == 0 {
		return more
	}
	choices = slices.Clip(choices)
	for _, choice := range more {
		if len(choices) >= maxChoices && !slices.Contains(choices, choice) {
			choice = other
		}
		if !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	return choices
}

// pick takes the nth choice, or the last. Taking the nth of every operand uses each
// choice at least once, where all combinations would be too many.
func pick[T any](choices []T, n int) T { return choices[min(n, len(choices)-1)] }

// listed reports whether word is one of the space-separated words.
func listed(words, word string) bool {
	if word == "" || strings.Contains(word, " ") {
		return false
	}
	for start := 0; ; start++ {
		found := strings.Index(words[start:], word)
		if found < 0 {
			return false
		}
		start += found
		if end := start + len(word); (start == 0 || words[start-1] == ' ') && (end == len(words) || words[end] == ' ') {
			return true
		}
	}
}
