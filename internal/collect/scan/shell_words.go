package scan

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// betweenItems stands before each item of an array, which is kept as one string.
const betweenItems = "\x1f"

// The characters that a backslash escapes. Outside quotes it escapes any.
const (
	escapesAny    = "any"
	escapesQuoted = "$`\"\\\n"
)

func hereDocumentEscapes(delimiter *syntax.Word) string {
	if name := delimiter.Lit(); name == "" || strings.Contains(name, `\`) {
		return ""
	}
	return "$`\\\n"
}

// word returns the texts that a word may expand to; at least one.
func (s *shell) word(word *syntax.Word) []string {
	if word == nil {
		return []string{""}
	}
	return s.parts(word.Parts, escapesAny)
}

func (s *shell) parts(parts []syntax.WordPart, escapes string) []string {
	if len(parts) == 1 {
		return s.part(parts[0], escapes)
	}
	texts := []string{""}
	for _, part := range parts {
		more := s.part(part, escapes)
		// A variable that starts out empty is filled before "$DIR/name" is used.
		if _, variable := part.(*syntax.ParamExp); variable && slices.Contains(more, "") {
			more = union(slices.DeleteFunc(slices.Clone(more), func(text string) bool { return text == "" }), unknownText(), hole)
		}
		texts = s.concatEach(texts, "", more)
	}
	return texts
}

func (r *recorder) concatEach(left []string, separator string, right []string) []string {
	joined := make([]string, 0, max(len(left), len(right)))
	for n := range cap(joined) {
		text := concat(pick(left, n), concat(separator, pick(right, n)))
		if !r.spend(1 + len(joined)/8 + len(text)/bytesPerStep) {
			return unknownText()
		}
		if !slices.Contains(joined, text) {
			joined = append(joined, text)
		}
	}
	return joined
}

func (s *shell) part(part syntax.WordPart, escapes string) []string {
	if !s.spend(1) {
		return unknownText()
	}
	switch part := part.(type) {
	case *syntax.Lit:
		return []string{unescapeShell(part.Value, escapes)}
	case *syntax.SglQuoted:
		return []string{part.Value}
	case *syntax.DblQuoted:
		return s.parts(part.Parts, escapesQuoted)
	case *syntax.ParamExp:
		texts := s.parameter(part)
		for _, text := range texts {
			s.spend(len(text) / bytesPerStep)
		}
		return texts
	}
	if host, ok := s.downloads[part]; ok {
		return []string{downloaded + host + "/"}
	}
	switch part := part.(type) {
	case *syntax.ProcSubst:
		return []string{"/dev/fd/63"}
	case *syntax.CmdSubst:
		if len(part.Stmts) > 0 {
			return []string{s.output(part.Stmts[0])}
		}
	}
	return unknownText()
}

func unescapeShell(text, escapes string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapes == escapesAny || strings.IndexByte(escapes, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func (s *shell) parameter(node *syntax.ParamExp) []string {
	if node.Param == nil || node.Excl || node.Length || node.Slice != nil || node.Repl != nil {
		return unknownText()
	}
	name := node.Param.Value
	values := s.values[name]
	index, _ := node.Index.(*syntax.Word)
	switch {
	case name == "0" && s.depth == 0 || name == "BASH_SOURCE":
		values = []string{joinPath(skillFolder, s.file)}
	case node.Index != nil && (index == nil || index.Lit() != "@"):
		return unknownText()
	case values == nil:
		values = []string{environmentValue(name)}
	}
	if node.Exp == nil {
		return values
	}
	switch node.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		return union(values, s.word(node.Exp.Word), hole)
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return values
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return union([]string{""}, s.word(node.Exp.Word), hole)
	case syntax.RemSmallSuffix:
		switch s.word(node.Exp.Word)[0] {
		case "/":
			return values
		case "/*":
			return []string{parentFolder(values[0])}
		}
	}
	return unknownText()
}

// environmentValue is what is known of a variable's value without seeing the environment.
func environmentValue(name string) string {
	switch name {
	case "HOME", "USERPROFILE":
		return "~"
	case "PWD":
		return "."
	case "TMPDIR":
		return "/tmp"
	case "CLAUDE_SKILL_DIR":
		return skillFolder
	}
	return hole
}

// output knows what the commands print with which scripts find folders and programs.
func (s *shell) output(statement *syntax.Stmt) string {
	if binary, ok := statement.Cmd.(*syntax.BinaryCmd); ok && binary.Op == syntax.AndStmt {
		statement = binary.X
	}
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || !listed("cd dirname realpath readlink which command pwd mktemp", call.Args[0].Lit()) {
		return hole
	}
	args := make([]string, len(call.Args)-1)
	for i, word := range call.Args[1:] {
		texts := s.word(word)
		if args[i] = texts[0]; len(texts) > 1 {
			args[i] = hole
		}
	}
	switch name := call.Args[0].Lit(); {
	case name == "mktemp":
		return temporaryFile(args)
	case name == "pwd" && !s.moved:
		return "."
	case len(args) == 0 || name == "command" && args[0] != "-v":
		return hole
	case name == "dirname":
		return parentFolder(args[len(args)-1])
	}
	return args[len(args)-1]
}

// appendFields splits an expanded word as the shell does: arrays into items, and an unquoted variable at spaces.
func appendFields(argv []string, word *syntax.Word, text string) []string {
	if len(word.Parts) == 1 {
		if _, unquoted := word.Parts[0].(*syntax.ParamExp); unquoted {
			return append(argv, strings.Fields(strings.ReplaceAll(text, betweenItems, " "))...)
		}
	}
	if strings.Contains(text, betweenItems) {
		return append(argv, strings.Split(strings.TrimPrefix(text, betweenItems), betweenItems)...)
	}
	if text == "" && len(argv) == 0 {
		return argv
	}
	return append(argv, text)
}
