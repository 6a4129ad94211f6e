package hook

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

// mention is a word of a prompt that may name a skill.
type mention struct {
	word string
	// link is the path in [$word](path), which selects one copy of a skill.
	link string
}

// mentions finds the words of a prompt that follow one of the sigils.
func mentions(prompt, sigils string, getenv func(string) string) (found []mention) {
	for at := range len(prompt) {
		if strings.IndexByte(sigils, prompt[at]) < 0 {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(prompt[:at])
		// Codex takes "$name" anywhere; a slash or an at sign inside a word is a path or an address.
		if prompt[at] != '$' && (isNameRune(before) || before == '/') {
			continue
		}
		rest := prompt[at+1 : min(len(prompt), at+maxPathLength)]
		next := mention{word: leading(rest, isNameRune)}
		if before == '[' {
			next.link = expandHome(linkTarget(rest[len(next.word):]), getenv)
		}
		// A word that goes on with a slash is a path, as in @src/main.go or /api/users.
		if prompt[at] == '$' || !strings.HasPrefix(rest[len(next.word):], "/") {
			found = append(found, next)
		}
	}
	return found
}

// attachedPaths lists what each @path in a prompt could mean. It may be quoted, escape its spaces,
// or end in punctuation or a range of lines.
func attachedPaths(prompt string) (paths []string) {
	for at := range len(prompt) {
		if before, _ := utf8.DecodeLastRuneInString(prompt[:at]); prompt[at] != '@' || before < utf8.RuneSelf && isNameRune(before) {
			continue
		}
		rest := prompt[at+1 : min(len(prompt), at+maxPathLength)]
		if quoted, ok := strings.CutPrefix(rest, `"`); ok {
			rest, _, _ = strings.Cut(quoted, `"`)
		} else {
			rest = strings.ReplaceAll(leading(strings.ReplaceAll(rest, `\ `, "\x00"), func(r rune) bool { return !unicode.IsSpace(r) }), "\x00", " ")
		}
		file, _, _ := strings.Cut(rest, "#")
		paths = append(paths, rest, file, strings.TrimRightFunc(file, func(r rune) bool { return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
	}
	return paths
}

func leading(text string, belongs func(rune) bool) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, belongs))]
}

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-:.", r)
}

// readings lists what a word could name, as harnesses differ on whether a dot or a colon ends it.
func readings(word string) (names []string) {
	if word == "" {
		return nil
	}
	word = word[:min(len(word), maxNameLength)]
	for i, r := range word {
		if i > 0 && (r == '.' || r == ':' || r >= utf8.RuneSelf) {
			names = append(names, word[:i])
		}
	}
	return append(names, word)
}

// linkTarget reads the "](path)" that ends a Markdown link.
func linkTarget(text string) string {
	text, closed := strings.CutPrefix(text, "]")
	text, opened := strings.CutPrefix(strings.TrimSpace(text), "(")
	target, _, ended := strings.Cut(text, ")")
	if !closed || !opened || !ended {
		return ""
	}
	target = strings.TrimPrefix(strings.TrimSpace(target), "skill://")
	if address, err := url.Parse(target); err == nil && address.Scheme == "file" {
		return hookspec.WithoutSlashBeforeDrive(address.Path)
	}
	return target
}
