package scan

import (
	"errors"
	"io"
	"path"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxShellCode bounds a script less its blank space and comments, as its syntax tree is far larger.
	maxShellCode = 1 << 20
	// The parser and the walk recurse, and Go cannot recover from a full stack.
	maxParserFrames = 2000
	maxShellNesting = 2000
)

var errTooDeep = errors.New("nested too deeply")

// parse returns the statements up to the first error, as the shell would run them.
func (s *shell) parse() []*syntax.Stmt {
	text := withoutComments(s.text)
	if end := shellCodeEnd(text); end < len(text) {
		s.fail(oversized, end)
		text = text[:end]
	}
	dialect := syntax.LangBash
	if s.depth == 0 && (path.Ext(s.file) == ".zsh" || shebang([]byte(s.text[:min(len(s.text), 256)])) == "zsh") {
		dialect = syntax.LangZsh
	} else if s.depth == 0 && path.Ext(s.file) == ".bats" {
		dialect = syntax.LangBats
	}
	reader := &shallowReader{rest: text}
	var statements []*syntax.Stmt
	for statement, err := range syntax.NewParser(syntax.Variant(dialect)).StmtsSeq(reader) {
		switch {
		case errors.Is(err, errTooDeep):
			s.fail(overflow, len(text)-len(reader.rest))
		case err != nil:
			problem, _ := errors.AsType[syntax.ParseError](err)
			s.fail(unparsed, int(problem.Pos.Offset()))
		case s.survey(statement):
			statements = append(statements, statement)
		}
	}
	return statements
}

func (s *shell) fail(reason string, offset int) {
	s.failed = true
	// A command in a string may be for another shell, or lack the parts that are not known.
	if s.depth > 0 && reason == unparsed {
		site{s.code, offset}.claim(capExec, anything)
		return
	}
	site{s.code, offset}.claim(capOpaque, reason)
}

// survey notes the functions that a statement defines, and reports whether it is shallow enough to walk.
func (s *shell) survey(statement *syntax.Stmt) bool {
	depth, shallow := 0, true
	syntax.Walk(statement, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		if function, ok := node.(*syntax.FuncDecl); ok && function.Name != nil {
			s.functions[function.Name.Value] = true
		}
		if shallow = shallow && depth < maxShellNesting; shallow {
			depth++
		}
		return shallow
	})
	if !shallow {
		s.fail(overflow, int(statement.Pos().Offset()))
	}
	return shallow
}

// withoutComments blanks the comment lines of a script that has many, as the parser recurses for each in a row.
func withoutComments(text string) string {
	if strings.Count(text, "#") < maxParserFrames/4 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		// Inside a quotation a line may look like a comment, and go on to end the quotation.
		comment := strings.TrimSuffix(line, "\n")
		if strings.HasPrefix(strings.TrimLeft(comment, " \t"), "#") && !strings.ContainsAny(comment, "'\"`$})\\") {
			line = strings.Repeat(" ", len(comment)) + line[len(comment):]
		}
		out.WriteString(line)
	}
	return out.String()
}

// shellCodeEnd is the start of the line on which text passes maxShellCode, or else its end.
func shellCodeEnd(text string) int {
	offset, size := 0, 0
	for line := range strings.Lines(text) {
		if size += len(strings.TrimSpace(line)); size > maxShellCode {
			break
		}
		offset += len(line)
	}
	return offset
}

// shallowReader stops a parser that has recursed too far, which has no limit of its own.
type shallowReader struct{ rest string }

func (r *shallowReader) Read(buffer []byte) (int, error) {
	if r.rest == "" {
		return 0, io.EOF
	}
	var frame [1]uintptr
	if runtime.Callers(maxParserFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	n := copy(buffer, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
