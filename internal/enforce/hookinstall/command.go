package hookinstall

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"mvdan.cc/sh/v3/syntax"
)

// UserLayerFlag names the user's layer to the hook, whose environment a repository's settings can change.
const UserLayerFlag = "--user-layer"

// Command is how a harness starts the hook.
type Command struct {
	Binary  string
	Harness string
	// Flags holds each flag followed by its value.
	Flags []string
}

// Argv is the command as an argument vector.
func (c Command) Argv() []string { return append([]string{c.Binary, "hook", c.Harness}, c.Flags...) }

// shell writes an argument vector as a command line.
type shell func(argv []string) string

func posix(argv []string) string { return joinQuoted(argv, escape.ShellWord) }

// posixOrBlock turns a missing or killed binary into exit code 2, which blocks where other codes admit.
func posixOrBlock(argv []string) string { return posix(argv) + " || exit 2" }

func powerShell(argv []string) string {
	return "& " + joinQuoted(argv, func(word string) string { return "'" + strings.ReplaceAll(word, "'", "''") + "'" })
}

func commandPrompt(argv []string) string {
	return joinQuoted(argv, func(word string) string {
		if escape.ShellWord(word) == word {
			return word
		}
		return `"` + word + `"`
	})
}

func joinQuoted(argv []string, quote func(string) string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = quote(filepath.ToSlash(word))
	}
	return strings.Join(words, " ")
}

// parseCommand reads back a line that one of the shells above wrote. It knows no other: a line that
// does more is the user's own, and is neither changed nor run.
func parseCommand(line string) (Command, bool) {
	line, forPowerShell := strings.CutPrefix(line, "& ")
	if forPowerShell {
		line = strings.ReplaceAll(line, "''", `'\''`)
	}
	var argv []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(strings.TrimSuffix(line, " || exit 2"))) {
		if err != nil {
			return Command{}, false
		}
		text, literal := literalText(word.Parts)
		if !literal {
			return Command{}, false
		}
		argv = append(argv, text)
	}
	return commandFrom(argv)
}

func commandFrom(argv []string) (Command, bool) {
	if len(argv) < 3 || argv[1] != "hook" {
		return Command{}, false
	}
	return Command{Binary: filepath.FromSlash(argv[0]), Harness: argv[2], Flags: argv[3:]}, true
}

func literalText(parts []syntax.WordPart) (text string, literal bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += strings.ReplaceAll(part.Value, `\'`, "'")
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			inner, literal := literalText(part.Parts)
			if !literal {
				return "", false
			}
			text += inner
		default:
			return "", false
		}
	}
	return text, true
}

// sameHook reports whether other is an installation of this hook, perhaps from another place.
func (c Command) sameHook(other Command) bool {
	name := strings.ToLower(path.Base(filepath.ToSlash(other.Binary)))
	return other.Harness == c.Harness &&
		(strings.HasPrefix(name, "skillvisa") || other.Binary == c.Binary || slices.Contains(other.Flags, UserLayerFlag))
}

// onlyReads reports whether the flags do no more than name configuration.
func (c Command) onlyReads() bool {
	for pair := range slices.Chunk(c.Flags, 2) {
		if len(pair) != 2 || !slices.Contains([]string{UserLayerFlag, "--config", "--policy", "--root"}, pair[0]) {
			return false
		}
	}
	return true
}
