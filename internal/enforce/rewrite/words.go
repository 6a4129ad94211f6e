package rewrite

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/programs"
)

// unknown stands for the part of a word that only running the command would show. No real word holds it.
const unknown = "\x00"

const (
	maxFolders = 32
	maxValue   = 4096
)

// scope is what is known of the shell's state without running anything.
type scope struct {
	getenv   func(string) string
	assigned map[string]string
	// folders holds each one that the command may be in, the latest first. A cd can fail, or end with its subshell.
	folders []string
}

func (s *scope) values(words []*syntax.Word) []string {
	values := make([]string, len(words))
	for i, word := range words {
		values[i] = s.value(word)
	}
	return values
}

func (s *scope) value(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	text := s.text(word.Parts, false)
	if first, ok := word.Parts[0].(*syntax.Lit); ok && (first.Value == "~" || strings.HasPrefix(first.Value, "~/")) {
		return s.variable("HOME") + text[1:]
	}
	return text
}

func (s *scope) text(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		piece := unknown
		switch part := part.(type) {
		case *syntax.Lit:
			piece = Unescape(part.Value, quoted)
		case *syntax.SglQuoted:
			if !part.Dollar || !strings.Contains(part.Value, `\`) {
				piece = part.Value
			}
		case *syntax.DblQuoted:
			piece = s.text(part.Parts, true)
		case *syntax.ParamExp:
			// Outside quotes, a value with spaces becomes several words.
			if value := s.parameter(part); quoted || !strings.ContainsAny(value, " \t\n") {
				piece = value
			}
		}
		text.WriteString(piece)
	}
	return text.String()
}

// Unescape takes from a literal the backslashes that a shell would, inside double quotes or outside.
func Unescape(literal string, quoted bool) string {
	var text strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (!quoted || strings.ContainsRune("$`\"\\", rune(literal[i+1]))) {
			i++
		}
		text.WriteByte(literal[i])
	}
	return text.String()
}

// parameter knows $NAME and ${NAME:-default}.
func (s *scope) parameter(p *syntax.ParamExp) string {
	if p.Param == nil || p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil {
		return unknown
	}
	_, assigned := s.assigned[p.Param.Value]
	switch value := s.variable(p.Param.Value); {
	case p.Exp == nil:
		return value
	case p.Exp.Op != syntax.DefaultUnsetOrNull && p.Exp.Op != syntax.DefaultUnset:
		return unknown
	case value == unknown && !assigned:
		return s.value(p.Exp.Word)
	default:
		return value
	}
}

func (s *scope) variable(name string) string {
	if value, assigned := s.assigned[name]; assigned {
		return value
	}
	if name == "PWD" {
		return s.folders[0]
	}
	if value := s.getenv(name); value != "" {
		return value
	}
	return unknown
}

func isPlain(assignment *syntax.Assign) bool {
	return assignment.Name != nil && !assignment.Append && !assignment.Naked && assignment.Index == nil && assignment.Array == nil
}

func (s *scope) assign(assignments []*syntax.Assign) {
	for _, assignment := range assignments {
		if value := s.value(assignment.Value); isPlain(assignment) && len(value) <= maxValue {
			s.assigned[assignment.Name.Value] = value
		} else if assignment.Name != nil && !assignment.Naked {
			s.assigned[assignment.Name.Value] = unknown
		}
	}
}

// isSpelledOut reports whether a word takes nothing from a variable or another command.
func isSpelledOut(word *syntax.Word) bool {
	nothing := scope{getenv: func(string) string { return "" }, folders: []string{unknown}}
	spelled := word == nil || !strings.Contains(nothing.text(word.Parts, false), unknown)
	if word != nil {
		syntax.Walk(word, func(node syntax.Node) bool {
			_, expands := node.(*syntax.ParamExp)
			spelled = spelled && !expands
			return spelled
		})
	}
	return spelled
}

func (s *scope) move(arguments []string) {
	target := s.variable("HOME")
	if len(arguments) > 0 {
		target = arguments[len(arguments)-1]
	}
	moved := []string{filepath.Clean(target)}
	if !filepath.IsAbs(target) {
		moved = []string{filepath.Join(s.folders[0], target), filepath.Join(s.folders[len(s.folders)-1], target)}
	}
	if len(s.folders) >= maxFolders {
		s.folders[0] = unknown
		return
	}
	s.folders = slices.Concat(slices.Compact(moved), s.folders)
}

// files is nil if the word, or the folder that it starts from, is computed.
func (s *scope) files(start programs.Start, pythonPath string) (files []string) {
	if strings.Contains(start.Word, unknown) || strings.Contains(start.Word, "{") || !filepath.IsAbs(start.Word) && strings.Contains(s.folders[0], unknown) {
		return nil
	}
	for _, folder := range s.folders {
		for _, file := range start.Files(folder, pythonPath) {
			if strings.ContainsAny(start.Word, "*?[") {
				matches, _ := filepath.Glob(file)
				files = append(files, matches...)
			}
			if !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}
