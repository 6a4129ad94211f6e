package gitrepo

import (
	"fmt"
	"strings"
)

// parseConfig calls set for each setting, with the section and key in lower case. go-git's parser
// refuses files that git accepts, such as one with a name in Latin-1, and would lose their remotes.
func parseConfig(whole string, set func(section, name, key, value string) error) error {
	whole = strings.ReplaceAll(strings.TrimPrefix(whole, "\uFEFF"), "\r\n", "\n")
	var section, name string
	for text := whole; ; {
		if text = strings.TrimLeft(text, " \t\r\n"); text == "" {
			return nil
		}
		ok, at := true, len(whole)-len(text)
		switch text[0] {
		case '#', ';':
			_, text, _ = strings.Cut(text, "\n")
		case '[':
			section, name, text, ok = cutHeader(text[1:])
		default:
			var key, value string
			key, text = cutWord(text)
			rest, assigned := strings.CutPrefix(text, "=")
			if assigned {
				value, text, ok = cutValue(rest)
			}
			if ok = ok && key != "" && (assigned || text == "" || text[0] == '\n'); ok {
				if err := set(section, name, key, value); err != nil {
					return err
				}
			}
		}
		if !ok {
			return fmt.Errorf("line %d is not valid", 1+strings.Count(whole[:at], "\n"))
		}
	}
}

// cutWord takes a section or key, and the blanks after it.
func cutWord(text string) (word, rest string) {
	rest = strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-.")
	return strings.ToLower(text[:len(text)-len(rest)]), strings.TrimLeft(rest, " \t")
}

// cutHeader takes what follows the bracket of [section], [section.name] or [section "name"].
func cutHeader(text string) (section, name, rest string, ok bool) {
	word, text := cutWord(text)
	if rest, ok := strings.CutPrefix(text, "]"); ok {
		section, name, _ = strings.Cut(word, ".")
		return section, name, rest, word != ""
	}
	text, ok = strings.CutPrefix(text, `"`)
	var quoted []byte
	for i := 0; ok && i+1 < len(text) && text[i] != '\n'; i++ {
		if text[i] == '"' {
			return word, string(quoted), text[i+2:], text[i+1] == ']'
		}
		if text[i] == '\\' {
			i++
		}
		quoted = append(quoted, text[i])
	}
	return "", "", "", false
}

// cutValue takes a value up to the end of its line or a comment.
func cutValue(text string) (value, rest string, ok bool) {
	var out []byte
	quoted, kept, i := false, 0, 0
	for ; i < len(text) && text[i] != '\n' && (quoted || text[i] != '#' && text[i] != ';'); i++ {
		switch c := text[i]; {
		case !quoted && (c == ' ' || c == '\t' || c == '\r'):
			if len(out) > 0 {
				out = append(out, c)
			}
			continue // kept only if more follows
		case c == '"':
			quoted = !quoted
		case c != '\\':
			out = append(out, c)
		case i+1 < len(text):
			i++
			if at := strings.IndexByte(`ntb"\`, text[i]); at >= 0 {
				out = append(out, "\n\t\b\"\\"[at])
			} else if text[i] != '\n' {
				return "", "", false
			}
		}
		kept = len(out)
	}
	return string(out[:kept]), text[i:], !quoted
}
