// Package redact blanks the credentials in text that is about to be shown or stored.
//
// It blanks single words, and never a host, the name of a variable or shell syntax,
// so that nobody can hide a command from a reviewer by dressing it as a secret.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mask stands where a secret was.
const Mask = "***"

// The kinds of secret.
const (
	kindURL      = "url_credentials"
	kindPassword = "password"
	kindToken    = "token"
	kindKey      = "private_key"
)

// Command is the name to give Find for text that is a command line, in which no word is prose.
const Command = "command"

// Text blanks the secrets in a message or other text.
func Text(text string) string {
	text, _ = Find("", text)
	return text
}

// Find blanks the secrets in the value of the field name, which may be empty, and lists their kinds.
// What only might be a secret, such as a user's name in a URL, is blanked and not listed.
func Find(name, text string) (clean string, kinds []string) {
	spans := find(text, name == Command)
	if len(spans) == 0 && isSecretField(name, text) {
		return Mask, []string{kindOf(name)}
	}
	return blank(text, 0, spans), kindsOf(spans)
}

// Arguments is Find for the words of a command, in which a flag and its value stand apart.
func Arguments(words []string) (clean, kinds []string) {
	spans := find(strings.Join(words, " "), true)
	clean, kinds = slices.Clone(words), kindsOf(spans)
	offset := 0
	for i, word := range words {
		for len(spans) > 0 && spans[0].end <= offset {
			spans = spans[1:]
		}
		clean[i] = blank(word, offset, spans)
		offset += len(word) + 1
	}
	return clean, kinds
}

// IsToken reports whether a word has the form in which some service issues its tokens.
func IsToken(word string) bool { return len(issued.find(nil, word, strings.ToLower(word), false)) > 0 }

var (
	userInfo = compiled(`://[^/\s]*@`)
	query    = compiled(`(://[^\s?#]*[?#])[^\s"'\x60]+`)
)

// URLs blanks the user, query and fragment of each URL whatever they hold, for records that need none of them.
func URLs(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return query().ReplaceAllString(userInfo().ReplaceAllString(text, "://"+Mask+"@"), "${1}"+Mask)
}

// span is where a secret stands. Its kind is empty if it may be none.
type span struct {
	start, end int
	kind       string
}

func find(text string, command bool) (spans []span) {
	if len(text) < len("-u a:b") {
		return nil
	}
	lower := strings.ToLower(text)
	for _, p := range patterns {
		spans = p.find(spans, text, lower, command)
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var merged []span
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start <= merged[last].end {
			merged[last].end, merged[last].kind = max(merged[last].end, s.end), cmp.Or(merged[last].kind, s.kind)
		} else {
			merged = append(merged, s)
		}
	}
	if command {
		return aroundShellSyntax(text, merged)
	}
	return merged
}

// aroundShellSyntax leaves out of the spans the signs by which a shell could make more of a secret than one plain word.
// A command that gains one then reads differently.
func aroundShellSyntax(text string, spans []span) (parts []span) {
	for _, s := range spans {
		for s.start < s.end {
			length := strings.IndexAny(text[s.start:s.end], "$'{}")
			if length < 0 {
				length = s.end - s.start
			}
			if length > 0 {
				parts = append(parts, span{s.start, s.start + length, s.kind})
			}
			s.start += length + 1
		}
	}
	return parts
}

// blank masks the spans in text, which starts at offset in the text that they were found in.
func blank(text string, offset int, spans []span) string {
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= offset+len(text) {
			break
		}
		out.WriteString(text[done:max(s.start-offset, 0)] + Mask)
		done = min(s.end-offset, len(text))
	}
	if out.Len() == 0 {
		return text
	}
	return out.String() + text[done:]
}

func kindsOf(spans []span) (kinds []string) {
	for _, s := range spans {
		if s.kind != "" && !slices.Contains(kinds, s.kind) {
			kinds = append(kinds, s.kind)
		}
	}
	return kinds
}

// compiled puts off the cost of an expression until some text needs it.
func compiled(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
