package hookinstall

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/policy"
)

// UserLayerFlag names the user's layer to the hook, whose environment a repository's settings can change.
const UserLayerFlag = "--user-layer"

// requireLayerFlag names a layer that was there when the hook was installed, so that the hook notices if it is hidden.
const requireLayerFlag = "--require-layer"

// Command is how a harness starts the hook.
type Command struct {
	Binary  string
	Harness string
	// Flags holds each flag followed by its value.
	Flags []string
}

// Argv is the command as an argument vector.
func (c Command) Argv() []string { return append([]string{c.Binary, "hook", c.Harness}, c.Flags...) }

// parseCommand reads back a line that package hookspec wrote. It knows no other: a line that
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

// values lists those of one flag.
func (c Command) values(flag string) (values []string) {
	for pair := range slices.Chunk(c.Flags, 2) {
		if len(pair) == 2 && pair[0] == flag {
			values = append(values, pair[1])
		}
	}
	return values
}

// onlyReads reports whether the flags do no more than name configuration.
func (c Command) onlyReads() bool {
	for pair := range slices.Chunk(c.Flags, 2) {
		if len(pair) != 2 || !slices.Contains([]string{UserLayerFlag, requireLayerFlag, "--config", "--policy", "--root"}, pair[0]) {
			return false
		}
	}
	return true
}

// NewCommand is the command that the harness will run with these options. Every path in it is absolute.
// usualLayer is the user's layer, unless the options name another, and organisation is the organisation's.
func NewCommand(t Target, options policy.Options, usualLayer, organisation string) (Command, error) {
	binary, err := ownBinary()
	command := Command{Binary: binary, Harness: t.Harness.Name}
	add := func(flag, value string) { command.Flags = append(command.Flags, flag, value) }
	if options.UserLayer != "" {
		usualLayer = t.Where.Abs(options.UserLayer)
	}
	// A managed hook serves every user, each with a layer of their own, which it finds through their account.
	if options.UserLayer != "" || usualLayer != "" && t.Scope != hookspec.Managed {
		add(UserLayerFlag, usualLayer)
		add(requireLayerFlag, usualLayer)
	}
	if _, err := os.Stat(organisation); err == nil {
		add(requireLayerFlag, organisation)
	}
	for _, dir := range options.Configs {
		add("--config", t.Where.Abs(dir))
	}
	for _, dir := range options.Policies {
		add("--policy", t.Where.Abs(dir))
	}
	for _, root := range options.Roots {
		add("--root", root.Tier+"="+t.Where.Abs(root.Path))
	}
	return command, err
}

// ownBinary prefers the name on PATH, which a package manager keeps pointing at each new release.
func ownBinary() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot tell where this program is: %w", err)
	}
	if onPath, err := exec.LookPath("skillvisa"); err == nil && filepath.IsAbs(onPath) && workdir.Real(onPath) == workdir.Real(binary) {
		return onPath, nil
	}
	return binary, nil
}
