package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxNameLength = 255
	maxPathLength = 4096
	// maxShellDepth bounds commands quoted inside commands, as in bash -c '...'.
	maxShellDepth = 3
	maxFolders    = 32
	maxBraceWords = 256
	// Longer text is only split into words: the shell parser recurses as deep as its input nests.
	maxParsedCommand = 64 << 10
)

// commandPaths lists what a shell command could mean as a path. It guesses widely, since a guess
// counts only if it exists inside a skill. Nothing is run, so a path that is computed stays unseen.
func commandPaths(command, workdir string, getenv func(string) string) []string {
	reader := commandReader{getenv: getenv, assigned: map[string]string{}, folders: []string{cmp.Or(workdir, ".")}}
	reader.read(command, maxShellDepth)
	var paths []string
	for _, word := range reader.words {
		for _, folder := range reader.folders {
			paths = append(paths, absolute(folder, word))
		}
	}
	return paths
}

type commandReader struct {
	getenv   func(string) string
	assigned map[string]string
	// folders holds each one that the command may have moved to.
	folders []string
	words   []string
}

func (r *commandReader) read(command string, depth int) {
	// Splitting also finds paths in other languages, in PowerShell, and after "--flag=".
	for piece := range strings.FieldsFuncSeq(command, func(c rune) bool { return strings.ContainsRune(" \t\r\n\"'`()[]{}<>|&;,=", c) }) {
		r.add(os.Expand(piece, r.variable))
	}
	if depth == 0 || len(command) > maxParsedCommand {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				r.assigned[node.Name.Value] = shorten(expandHome(r.text(node.Value.Parts), r.getenv), maxPathLength)
			}
		case *syntax.CallExpr:
			r.followMove(node.Args)
		case *syntax.Word:
			text := r.text(node.Parts)
			for _, word := range expandBraces(text) {
				r.add(word)
			}
			if strings.ContainsAny(text, " \n=") && text != command {
				r.read(text, depth-1)
			}
		}
		return true
	})
}

func (r *commandReader) add(word string) {
	if word != "" && len(word) <= maxPathLength {
		r.words = append(r.words, expandHome(word, r.getenv))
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
			text.WriteString(unescape(part.Value))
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

func unescape(literal string) string {
	var text strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) {
			i++
		}
		text.WriteByte(literal[i])
	}
	return text.String()
}

func expandHome(path string, getenv func(string) string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		return cmp.Or(getenv("HOME"), getenv("USERPROFILE")) + path[1:]
	}
	return path
}

// absolute leaves ".." in place, since after a link only the file system knows where it leads.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

// existing returns the paths that are there, with patterns expanded and each path once.
func existing(dir string, paths []string) (found []string) {
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if _, err := os.Lstat(absolute(dir, path)); err == nil {
			found = append(found, absolute(dir, path))
		} else if strings.ContainsAny(path, "*?[") {
			matches, _ := filepath.Glob(absolute(escapePattern(dir), path))
			found = append(found, matches...)
		}
	}
	return found
}

func escapePattern(dir string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(dir)
}
