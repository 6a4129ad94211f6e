package scan

import (
	"iter"
	"strconv"
	"strings"
)

// Python and JavaScript are lexed into the same tokens, with their brackets paired.
// One evaluator then follows both.

const (
	// maxTokens bounds memory. Comments and blank space take no tokens, so they cannot use it up.
	maxTokens = 1 << 21
	// maxBrackets is well above what CPython itself accepts.
	maxBrackets = 500
)

type tokenKind uint8

const (
	tokenEnd  tokenKind = iota
	tokenName           // a keyword too
	// tokenDeclared is a name where it is introduced, not used.
	tokenDeclared
	tokenOperator
	tokenConstant // a number or regular expression
	tokenString   // the text between the quotes
	tokenRawString
	tokenOpen
	// tokenTemplate opens an f-string or template literal, which holds strings and fields.
	tokenTemplate
	tokenField
	tokenClose
)

type token struct {
	kind tokenKind
	// first is true of the token that starts a statement on a new line.
	first bool
	// symbol is the character of a one-character operator or bracket.
	symbol     byte
	start, end int32
	// pair is the index of the matching bracket.
	pair  int32
	scope int32
}

func (t token) opens() bool    { return t.kind >= tokenOpen && t.kind < tokenClose }
func (t token) isString() bool { return t.kind == tokenString || t.kind == tokenRawString }

// tokens is a lexed script. Index 0 holds an end token, so that 0 can mean no token.
type tokens struct {
	source string
	list   []token
	open   []int
	// newLine makes the next token a first one.
	newLine bool
	// problem, found at problemAt, is why part of the script is not in the list.
	problem   string
	problemAt int
	stopped   bool
}

func newTokens(source string, buffer []token) tokens {
	return tokens{source: source, list: append(buffer[:0], token{}), newLine: true}
}

func (t *tokens) fail(problem string, offset int) {
	if t.problem == "" || problem != unparsed {
		t.problem, t.problemAt = problem, offset
	}
}

func (t *tokens) stop(problem string, offset int) {
	t.fail(problem, offset)
	t.stopped = true
}

func (t *tokens) push(kind tokenKind, start, end int) {
	next := token{kind: kind, first: t.newLine, start: int32(start), end: int32(end)}
	if end == start+1 && (kind == tokenOperator || kind == tokenOpen || kind == tokenClose) {
		next.symbol = t.source[start]
	}
	switch {
	case kind == tokenClose && len(t.open) == 0:
		t.fail(unparsed, start)
		return
	case kind == tokenClose:
		opener := t.open[len(t.open)-1]
		t.open = t.open[:len(t.open)-1]
		t.list[opener].pair, next.pair = int32(len(t.list)), int32(opener)
	case next.opens():
		if t.open = append(t.open, len(t.list)); len(t.open) > maxBrackets {
			t.stop(overflow, start)
		}
	}
	if t.list = append(t.list, next); len(t.list) > maxTokens {
		t.stop(oversized, start)
	}
	t.newLine = false
}

// finish closes the brackets that are still open.
func (t *tokens) finish() {
	if len(t.open) > 0 {
		t.fail(unparsed, int(t.list[t.open[0]].start))
	}
	for len(t.open) > 0 {
		t.push(tokenClose, len(t.source), len(t.source))
	}
}

func (t *tokens) get(i int) token {
	if uint(i) >= uint(len(t.list)) {
		return token{}
	}
	return t.list[i]
}

func (t *tokens) kind(i int) tokenKind { return t.get(i).kind }
func (t *tokens) symbol(i int) byte    { return t.get(i).symbol }
func (t *tokens) pair(i int) int       { return int(t.get(i).pair) }

func (t *tokens) isName(i int) bool { return t.kind(i) == tokenName || t.kind(i) == tokenDeclared }

// word is the text of a name or an operator, and empty for all else.
func (t *tokens) word(i int) string {
	if token := t.get(i); token.kind >= tokenName && token.kind <= tokenOperator {
		return t.source[token.start:token.end]
	}
	return ""
}

// next is the token after i, or after the brackets that i opens.
func (t *tokens) next(i int) int {
	if token := t.get(i); token.opens() {
		return int(token.pair) + 1
	}
	return i + 1
}

// items yields the first token of each comma-separated item in the brackets that open at i.
func (p *program) items(open int) iter.Seq[int] {
	return func(yield func(int) bool) {
		starts := true
		for i, end := open+1, p.pair(open); i < end && p.spend(1); i = p.next(i) {
			comma := p.symbol(i) == ','
			if starts && !comma && !yield(i) {
				return
			}
			starts = comma
		}
	}
}

func (t *tokens) raw(i int) string { return t.source[t.get(i).start:t.get(i).end] }

// literal is a string token's value. Escapes that Go does not share stay as they are written.
func (p *program) literal(i int) string {
	text := p.raw(i)
	if !p.spend(len(text)/bytesPerStep) || p.kind(i) == tokenRawString || !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found || after == "" {
			return out.String()
		}
		text = text[len(before):]
		if char, _, rest, err := strconv.UnquoteChar(text, 0); err == nil {
			out.WriteRune(char)
			text = rest
		} else if text = after; after[0] == '\n' {
			text = after[1:]
		} else if !strings.ContainsAny(after[:1], "'\"`$/") {
			out.WriteByte('\\')
		}
	}
}
