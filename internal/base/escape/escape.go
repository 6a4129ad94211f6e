// Package escape keeps text from a skill inert when it is shown to people.
package escape

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line escapes whatever could move the cursor, start a new line, hide text or reverse it.
func Line(text string) string { return escapeWhere(text, unsafe) }

// Text is Line for text that keeps its own newlines and tabs.
func Text(text string) string {
	return escapeWhere(text, func(r rune) bool { return r != '\n' && r != '\t' && unsafe(r) })
}

func escapeWhere(text string, needed func(rune) bool) string {
	if !strings.ContainsFunc(text, needed) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if needed(r) {
			quoted := strconv.QuoteRuneToASCII(r)
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	// Joiners are ordinary spelling in emoji and in Persian.
	if r == '\u200c' || r == '\u200d' {
		return false
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// ShellWord quotes text as one word of a POSIX shell command.
func ShellWord(text string) string {
	needsQuotes := func(r rune) bool {
		return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:@+,", r)
	}
	if text != "" && !strings.ContainsFunc(text, needsQuotes) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// MarkdownCode makes a code span of text that Line has escaped.
func MarkdownCode(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}
