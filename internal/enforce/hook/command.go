package hook

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillvisa/skillvisa/internal/enforce/rewrite"
)

const (
	// maxShellDepth bounds commands quoted inside commands, as in bash -c '...'.
	maxShellDepth = 3
	maxFolders    = 32
	maxBraceWords = 256
	// Longer text is only split into words: the shell parser recurses as deep as its input nests.
	maxParsedCommand = 64 << 10
)

// command is what a shell command could do to files. It guesses widely, since a guess counts only if it
// lies inside a skill or a layer. Nothing is run, so a path that is computed stays unseen.
type command struct {
	use
	// touched is empty if the command opens no file. It holds the working folder too, where a program may find its files.
	touched, written, removed []string
	// own holds the arguments of each use of skillvisa.
	own [][]string
	// folders holds each one that the command may be in, and variables the names that it sets.
	folders, variables []string
}

func readCommand(text, workdir string, getenv func(string) string) command {
	if text == "" {
		return command{}
	}
	r := commandReader{getenv: getenv, assigned: map[string]string{}}
	r.folders = []string{cmp.Or(workdir, ".")}
	r.read(text, maxShellDepth, true)
	r.variables = slices.Sorted(maps.Keys(r.assigned))
	if r.touched = append(r.touched, "."); r.use == names {
		r.touched = nil
	}
	for _, words := range []*[]string{&r.touched, &r.written, &r.removed} {
		var paths []string
		for _, word := range slices.Compact(slices.Sorted(slices.Values(*words))) {
			for _, folder := range r.folders {
				paths = append(paths, absolute(folder, word))
			}
		}
		*words = paths
	}
	return r.command
}

type commandReader struct {
	command
	getenv   func(string) string
	assigned map[string]string
}

// read gathers the paths in text. Only text that is known to be a command is also followed for what it does.
func (r *commandReader) read(text string, depth int, isCommand bool) {
	r.add(&r.touched, r.split(text)...)
	var file *syntax.File
	if depth > 0 && len(text) <= maxParsedCommand {
		file, _ = parseShell(text)
	}
	if file == nil {
		if isCommand {
			r.readCode(text)
		}
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				r.assigned[node.Name.Value] = shorten(expandHome(r.text(node.Value.Parts), r.getenv), maxPathLength)
			}
		case *syntax.Stmt:
			if isCommand {
				r.follow(node, depth)
			}
		case *syntax.CallExpr:
			r.followMove(node.Args)
		case *syntax.Word:
			word := r.text(node.Parts)
			r.add(&r.touched, word)
			if strings.ContainsAny(word, " \n=") && word != text {
				r.read(word, depth-1, false)
			}
		}
		return true
	})
}

func parseShell(text string) (*syntax.File, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, err
	}
	return file, nil
}

// split finds paths in other languages, in PowerShell, and after "--flag=".
func (r *commandReader) split(text string) (words []string) {
	for piece := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(" \t\r\n\"'`()[]{}<>|&;,=", c) }) {
		words = append(words, os.Expand(piece, r.variable))
	}
	return words
}

// readCode is for text that is not understood, and so may do anything to what it names.
func (r *commandReader) readCode(text string) {
	words := r.split(text)
	r.use = runs
	r.add(&r.written, words...)
	r.findOwn(words)
}

// follow notes what one statement does.
func (r *commandReader) follow(statement *syntax.Stmt, depth int) {
	var words, input []string
	for _, redirect := range statement.Redirs {
		switch target := r.text(redirect.Word.Parts); redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			if redirect.Hdoc != nil {
				input = append(input, r.text(redirect.Hdoc.Parts))
			}
		case syntax.WordHdoc:
			input = append(input, target)
		case syntax.RdrIn:
			r.use = max(r.use, reads)
		case syntax.RdrInOut:
			r.use = max(r.use, reads)
			fallthrough
		default:
			r.add(&r.written, target)
		}
	}
	call, _ := statement.Cmd.(*syntax.CallExpr)
	if call == nil || len(call.Args) == 0 {
		return
	}
	for _, word := range call.Args {
		words = append(words, r.text(word.Parts))
	}
	p, arguments := describe(words), words[1:]
	if r.use = max(r.use, p.use); p.use == runs || programName(words[0]) == "skillvisa" {
		r.findOwn(words)
	}
	if p.copies && len(arguments) > 1 {
		last := len(arguments) - 1
		for _, source := range arguments[:last] {
			r.add(&r.written, arguments[last], arguments[last]+"/"+filepath.Base(source))
		}
		arguments, p.writes = arguments[:last], false
	}
	if p.writes {
		r.add(&r.written, arguments...)
	}
	if p.removes {
		r.add(&r.removed, arguments...)
	}
	for _, text := range append(input, arguments...) {
		if p.shell && strings.ContainsAny(text, " \n>") {
			r.read(text, depth-1, true)
		} else if p.interprets {
			r.readCode(text)
		}
	}
}

func (r *commandReader) findOwn(words []string) {
	// Text that holds the word many times must stay cheap, but no flag of an ordinary use may go unread.
	const wholeUses, maxArguments = 16, 64
	for i, word := range words {
		if programName(word) != "skillvisa" {
			continue
		}
		arguments := words[i+1:]
		if len(r.own) >= wholeUses {
			arguments = arguments[:min(len(arguments), maxArguments)]
		}
		r.own = append(r.own, arguments)
		for n, argument := range arguments {
			flag, file, joined := strings.Cut(argument, "=")
			if !joined && n+1 < len(arguments) {
				file = arguments[n+1]
			}
			if flag == "--output" || flag == "--record" {
				r.add(&r.written, file)
			}
		}
	}
}

func (r *commandReader) add(list *[]string, words ...string) {
	for _, word := range words {
		if word == "" || len(word) > maxPathLength {
			continue
		}
		for _, word := range expandBraces(word) {
			*list = append(*list, expandHome(word, r.getenv))
		}
	}
}

func (r *commandReader) followMove(args []*syntax.Word) {
	if len(args) == 0 || args[0].Lit() != "cd" && args[0].Lit() != "pushd" || len(r.folders) >= maxFolders {
		return
	}
	target := "~"
	if len(args) > 1 {
		target = r.text(args[len(args)-1].Parts)
	}
	target = expandHome(target, r.getenv)
	// A move inside a subshell ends with it, so the next may start from the first folder again.
	for _, from := range []string{r.folders[0], r.folders[len(r.folders)-1]} {
		if folder := absolute(from, target); !slices.Contains(r.folders, folder) {
			r.folders = append(r.folders, folder)
		}
	}
}

// text is a word without its quotes, with the variables that are known filled in.
func (r *commandReader) text(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(rewrite.Unescape(part.Value, false))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(r.text(part.Parts))
		case *syntax.ParamExp:
			var value string
			if part.Param != nil {
				value = r.variable(part.Param.Value)
			}
			// As in ${CODEX_HOME:-$HOME/.codex}.
			if value == "" && part.Exp != nil && part.Exp.Word != nil {
				value = r.text(part.Exp.Word.Parts)
			}
			text.WriteString(value)
		}
	}
	return text.String()
}

func (r *commandReader) variable(name string) string {
	if name == "PWD" {
		return "."
	}
	return cmp.Or(r.assigned[name], r.getenv(name))
}

// expandBraces lists a word and what its lists stand for, as in skills/{a,b}/SKILL.md.
func expandBraces(word string) []string {
	words := []string{word}
	for i := 0; i < len(words) && len(word) <= maxPathLength; i++ {
		inner, after, closed := strings.Cut(words[i], "}")
		open := strings.LastIndexByte(inner, '{')
		if !closed || open < 0 {
			continue
		}
		for choice := range strings.SplitSeq(inner[open+1:], ",") {
			if len(words) == maxBraceWords {
				return words
			}
			words = append(words, inner[:open]+choice+after)
		}
	}
	return words
}
