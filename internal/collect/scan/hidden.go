package scan

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	firstTag  = 0xE0000
	cancelTag = 0xE007F
	blackFlag = "\U0001F3F4"
	// maxFlags is how many different regional flags a file may hold before they are taken for a message.
	maxFlags = 8

	leftToRightOverride = '\u202d'
	rightToLeftOverride = '\u202e'
)

// findTags reports text written in Unicode tag characters, which people do not see and models read.
func findTags(rec *recorder, text []byte) {
	lines := lineCounter{text: text}
	var flags []string
	// Tags are gathered by line, as a message may be spread among visible characters.
	var hidden []byte
	hiddenLine := 0
	flush := func() {
		if len(hidden) > 0 {
			rec.add(capHidden, string(hidden), hiddenLine)
		}
		hidden = hidden[:0]
	}
	for offset := 0; ; {
		found := bytes.IndexByte(text[offset:], 0xF3)
		if found < 0 {
			break
		}
		start := offset + found
		run, size := tagRun(text[start:])
		offset = start + max(size, 1)
		if code, ok := flagCode(run); ok && bytes.HasSuffix(text[:start], []byte(blackFlag)) {
			if !slices.Contains(flags, code) && len(flags) < maxFlags {
				flags = append(flags, code)
			}
			if slices.Contains(flags, code) {
				continue
			}
		}
		if line := lines.lineOf(start); line != hiddenLine {
			flush()
			hiddenLine = line
		}
		hidden = append(hidden, strings.TrimFunc(run, unicode.IsControl)...)
	}
	flush()
}

// tagRun decodes the tag characters at the start of text into the ASCII that they mirror.
func tagRun(text []byte) (run string, size int) {
	var ascii []byte
	for {
		r, width := utf8.DecodeRune(text[size:])
		if r < firstTag || r > cancelTag {
			return string(ascii), size
		}
		ascii, size = append(ascii, byte(r-firstTag)), size+width
	}
}

// flagCode returns the region in a flag's tags, such as gbsct for Scotland.
func flagCode(run string) (code string, ok bool) {
	code, ok = strings.CutSuffix(run, "\x7f")
	return code, ok && len(code) >= 3 && len(code) <= 6 && strings.Trim(code, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// findReordering reports direction controls that show text in another order than it has.
func findReordering(rec *recorder, text []byte, isCode bool) {
	lines := lineCounter{text: text}
	for offset := 0; ; {
		found := bytes.IndexByte(text[offset:], 0xE2)
		if found < 0 {
			return
		}
		start := offset + found
		control, width := utf8.DecodeRune(text[start:])
		offset = start + width
		// Prose needs embeddings and isolates. In code they can move a comment's end.
		if control != rightToLeftOverride && control != leftToRightOverride && (!isCode || !startsRightToLeft(control)) {
			continue
		}
		end := offset + reach(text[offset:])
		if affected := text[offset:end]; isReordered(control, affected) {
			rec.add(capHidden, fmt.Sprintf("U+%04X %s", control, bytes.TrimSpace(affected[:min(len(affected), maxValueLength)])), lines.lineOf(start))
		}
		offset = end
	}
}

func startsRightToLeft(r rune) bool { return r == '\u202b' || r == '\u2067' }

// reach is the length of the text that a direction control governs: up to the pop that matches it, or the line's end.
func reach(text []byte) int {
	for i, depth := 0, 1; i < len(text); {
		r, width := utf8.DecodeRune(text[i:])
		switch {
		case r == '\u202c' || r == '\u2069':
			depth--
		case r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2068':
			depth++
		}
		if depth == 0 || r == '\n' {
			return i
		}
		i += width
	}
	return len(text)
}

func isReordered(control rune, affected []byte) bool {
	rightToLeft := func(r rune) bool {
		return unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko)
	}
	switch {
	case bytes.ContainsRune(affected, rightToLeftOverride):
		return true
	case control == rightToLeftOverride:
		return bytes.ContainsFunc(affected, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	case control == leftToRightOverride:
		// Address books put one around telephone numbers.
		return bytes.ContainsFunc(affected, unicode.IsLetter)
	}
	return bytes.ContainsFunc(affected, unicode.IsLetter) && !bytes.ContainsFunc(affected, rightToLeft)
}
