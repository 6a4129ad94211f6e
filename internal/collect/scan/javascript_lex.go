package scan

import (
	"path"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// maxLexerErrors bounds the errors that are passed over, as the lexer rereads the file to word each one.
const maxLexerErrors = 32

// javascriptLexer reads JavaScript and TypeScript, whose tokens are the same but for decorators.
type javascriptLexer struct {
	tokens
	input *parse.Input
	lexer *js.Lexer
	// markup is true of JSX, whose text between tags need not lex.
	markup     bool
	lineBreak  bool
	errorCount int
}

func lexJavaScript(file, source string, buffer []token) tokens {
	l := javascriptLexer{tokens: newTokens(source, buffer), markup: strings.HasSuffix(path.Ext(file), "x")}
	// The lexer looks a few bytes past a cut-off character.
	l.input = parse.NewInputBytes(append(append(make([]byte, 0, len(source)+5), source...), "\n\n\n\n"...))
	l.lexer = js.NewLexer(l.input)
	if strings.HasPrefix(source, "#!") {
		l.resume(indexFrom(source, 0, '\n'))
	}
	for l.input.Offset() < len(source) && !l.stopped {
		l.step()
	}
	l.finish()
	return l.tokens
}

func (l *javascriptLexer) resume(offset int) {
	l.input.Move(offset - l.input.Offset())
	l.input.Skip()
}

func (l *javascriptLexer) step() {
	start := l.input.Offset()
	if l.source[start] == '@' {
		l.resume(start + 1)
		return
	}
	kind, _ := l.lexer.Next()
	if (kind == js.DivToken || kind == js.DivEqToken) && l.regexpMayStart(start) {
		kind, _ = l.lexer.RegExp()
	}
	end := min(l.input.Offset(), len(l.source))
	switch kind {
	case js.WhitespaceToken, js.CommentToken:
	case js.LineTerminatorToken, js.CommentLineTerminatorToken:
		l.lineBreak = true
	case js.ErrorToken:
		l.skipError(start)
	case js.StringToken:
		l.add(tokenString, start+1, end-1)
	case js.TemplateToken, js.TemplateStartToken, js.TemplateMiddleToken, js.TemplateEndToken:
		l.template(kind, start, end)
	case js.OpenParenToken, js.OpenBracketToken, js.OpenBraceToken:
		l.add(tokenOpen, start, end)
	case js.CloseParenToken, js.CloseBracketToken, js.CloseBraceToken:
		l.add(tokenClose, start, end)
	case js.PrivateIdentifierToken:
		l.add(tokenName, start, end)
	default:
		switch {
		case js.IsIdentifierName(kind):
			l.add(tokenName, start, end)
		case kind == js.RegExpToken || js.IsNumeric(kind):
			l.add(tokenConstant, start, end)
		default:
			l.add(tokenOperator, start, end)
		}
	}
}

// skipError goes on after one character, so that a stray quote does not take the rest of its line with it.
func (l *javascriptLexer) skipError(start int) {
	if l.errorCount++; l.errorCount > maxLexerErrors {
		l.stop(unparsed, start)
	} else if !l.markup {
		l.fail(unparsed, start)
	}
	l.resume(start + 1)
}

func (l *javascriptLexer) template(kind js.TokenType, start, end int) {
	if kind == js.TemplateToken || kind == js.TemplateStartToken {
		l.add(tokenTemplate, start, start)
	} else {
		l.add(tokenClose, start, start)
	}
	if kind == js.TemplateToken || kind == js.TemplateEndToken {
		l.add(tokenString, start+1, end-1)
		l.add(tokenClose, end, end)
	} else {
		l.add(tokenString, start+1, end-2)
		l.add(tokenField, end, end)
	}
}

// add guesses where a semicolon is left out: at a line break between an operand and what cannot continue it.
func (l *javascriptLexer) add(kind tokenKind, start, end int) {
	if l.lineBreak {
		last := len(l.list) - 1
		ended := l.endsOperand(last) || l.symbol(last) == ';' || l.symbol(last) == '{' || l.symbol(last) == '!'
		l.newLine = l.newLine || ended && kind != tokenOperator && kind != tokenClose
		l.lineBreak = false
	}
	l.push(kind, start, end)
}

func (t *tokens) endsOperand(i int) bool {
	switch t.kind(i) {
	case tokenName:
		return t.symbol(i-1) == '.' || !precedesOperand(t.word(i))
	case tokenOperator:
		return t.word(i) == "++" || t.word(i) == "--"
	case tokenDeclared, tokenConstant, tokenString, tokenRawString, tokenClose:
		return true
	}
	return false
}

func precedesOperand(keyword string) bool {
	switch keyword {
	case "return", "await", "yield", "new", "typeof", "instanceof", "in", "of", "case", "else", "do", "void", "throw", "delete",
		"if", "not", "and", "or":
		return true
	}
	return false
}

// regexpMayStart tells a regular expression from a division, and from the slash of a JSX tag.
func (l *javascriptLexer) regexpMayStart(offset int) bool {
	last := len(l.list) - 1
	switch l.symbol(last) {
	case '<':
		return false
	case ')':
		return listed("if while for", l.word(l.pair(last)-1))
	case '}':
		return l.lineBreak && !strings.HasPrefix(l.source[offset:], "/>")
	case '!':
		return !l.endsOperand(last - 1) // TypeScript's x! / 2
	}
	return !l.endsOperand(last)
}
