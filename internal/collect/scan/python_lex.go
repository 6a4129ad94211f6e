package scan

import "strings"

// pythonLexer reads Python 3 with LF line ends, including the nested f-strings of 3.12.
type pythonLexer struct {
	tokens
	offset int
}

func lexPython(source string, buffer []token) tokens {
	l := pythonLexer{tokens: newTokens(source, buffer)}
	l.code(-1)
	l.finish()
	return l.tokens
}

// code lexes to the end, or to the end of the expression in an f-string's field that is field brackets deep.
func (l *pythonLexer) code(field int) {
	source := l.source
	for l.offset < len(source) && !l.stopped {
		start := l.offset
		c := source[start]
		l.offset++
		switch c {
		case ' ', '\t', '\f', '\r':
			end := l.offset
			for end < len(source) && source[end] == ' ' {
				end++
			}
			l.offset = end
		case '\n':
			l.newLine = l.newLine || len(l.open) == 0
		case '\\':
			l.offset++
		case '#':
			l.offset = indexFrom(source, start, '\n')
		case '"', '\'':
			l.string(start, "")
		case '(', '[', '{':
			l.push(tokenOpen, start, l.offset)
		case ')', ']', '}', ':':
			if len(l.open) == field {
				l.offset = start
				return
			}
			if c == ':' {
				l.operator(start)
			} else {
				l.push(tokenClose, start, l.offset)
			}
		default:
			if isNameByte(c) {
				l.name(start)
			} else {
				l.operator(start)
			}
		}
	}
}

func indexFrom(text string, start int, c byte) int {
	if i := strings.IndexByte(text[start:], c); i >= 0 {
		return start + i
	}
	return len(text)
}

func (l *pythonLexer) peek() byte {
	if l.offset < len(l.source) {
		return l.source[l.offset]
	}
	return 0
}

// operator joins "=" to the character before it, so that a lone "=" is always an assignment.
func (l *pythonLexer) operator(start int) {
	if l.peek() == '=' && strings.IndexByte("=!<>:+-*/%&|^@", l.source[start]) >= 0 {
		l.offset++
	}
	l.push(tokenOperator, start, l.offset)
}

func (l *pythonLexer) name(start int) {
	source, end := l.source, l.offset
	for end < len(source) && isNameByte(source[end]) {
		end++
	}
	l.offset = end
	switch next := l.peek(); {
	case source[start] >= '0' && source[start] <= '9':
		l.push(tokenConstant, start, end)
	case (next == '"' || next == '\'') && end-start <= 2 && strings.Trim(source[start:end], "bfrtuBFRTU") == "":
		l.string(end, source[start:end])
	default:
		l.push(tokenName, start, end)
	}
}

// string lexes a literal whose opening quote is at start.
func (l *pythonLexer) string(start int, prefix string) {
	quote := l.source[start : start+1]
	if rest := l.source[start:]; strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, `'''`) {
		quote = rest[:3]
	}
	l.offset = start + len(quote)
	kind, formatted := tokenString, strings.ContainsAny(prefix, "fFtT")
	if strings.ContainsAny(prefix, "rR") {
		kind = tokenRawString
	}
	if formatted {
		l.push(tokenTemplate, start, start)
	}
	for l.piece(kind, quote, formatted) && !l.stopped {
		l.field(quote)
	}
	if formatted {
		l.push(tokenClose, l.offset, l.offset)
	}
}

// piece lexes a string's text up to its end, or up to a field, in which case it returns true.
func (l *pythonLexer) piece(kind tokenKind, quote string, formatted bool) bool {
	source, start := l.source, l.offset
	i := start
	for ; i < len(source) && (source[i] != '\n' || len(quote) > 1); i++ {
		switch c := source[i]; {
		case c != '\\' && c != quote[0] && c != '{':
		case c == quote[0] && strings.HasPrefix(source[i:], quote):
			l.push(kind, start, i)
			l.offset = i + len(quote)
			return false
		case c == '\\' && (!formatted || !strings.HasPrefix(source[i+1:], "{")), formatted && strings.HasPrefix(source[i:], "{{"):
			i++
		case c == '{' && formatted && (kind == tokenRawString || !strings.HasSuffix(source[start:i], `\N`)):
			l.push(kind, start, i)
			l.offset = i + 1
			return true
		}
	}
	l.fail(unparsed, start)
	l.offset = min(i, len(source))
	l.push(kind, start, l.offset)
	return false
}

// field lexes an f-string's expression and its format, which may hold further fields.
func (l *pythonLexer) field(quote string) {
	l.push(tokenField, l.offset, l.offset)
	l.code(len(l.open))
	l.offset = min(l.offset, len(l.source))
	for l.offset < len(l.source) && !l.stopped && !strings.HasPrefix(l.source[l.offset:], quote) {
		c := l.source[l.offset]
		l.offset++
		if c == '}' {
			break
		}
		if c == '{' {
			l.field(quote)
		}
	}
	l.push(tokenClose, l.offset, l.offset)
}
