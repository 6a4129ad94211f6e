package discover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
)

// Capabilities.
const (
	Install   = "deps.install"
	Build     = "build"
	Lint      = "lint"
	Typecheck = "typecheck"
	TestUnit  = "test.unit"
	TestAll   = "test.all"
)

// Capabilities lists them all, in the order in which they would be run.
func Capabilities() []string { return []string{Install, Build, Lint, Typecheck, TestUnit, TestAll} }

// Environments.
const (
	Local = "local"
	CI    = "ci"
)

// Sources of a command.
const (
	SourceScript     = "script"
	SourceMake       = "make"
	SourceTask       = "task"
	SourceConvention = "convention"
	SourceWorkflow   = "workflow"
	SourceOverride   = "override"
)

// Ranks order the commands of one family. The lowest wins.
const (
	RankExact      = iota // named for the whole of its capability, as test:all
	RankUsual             // has the usual name, as test
	RankSynonym           // has another name for it, as tests
	RankConvention        // what the toolchain does for a configured project
	RankGuess             // might mean something else, as make all
)

// Command is one way to provide a capability. Its JSON form is an entry of the lock.
type Command struct {
	Capability       string       `json:"capability"`
	Component        string       `json:"component"`
	Environment      string       `json:"environment"`
	Executable       string       `json:"executable"`
	Arguments        []string     `json:"arguments"`
	WorkingDirectory string       `json:"working_directory"`
	Effects          facts.Access `json:"effects"`
	Source           string       `json:"source"`
	// Reason is the team's, for an override.
	Reason   string                  `json:"reason,omitempty"`
	Evidence []facts.CommandEvidence `json:"evidence"`

	// The rest is worked out from the files each time, so a lock cannot claim it.
	Origin   Origin              `json:"-"`
	Calls    []facts.CommandCall `json:"-"`
	Problems []facts.Problem     `json:"-"`
	// Reaches holds the Identity of each script, target and tool that the command runs.
	Reaches []string `json:"-"`
	// Identity is the same for commands that start the same thing, as npm test and npm run test do.
	Identity string         `json:"-"`
	Secrets  []facts.Secret `json:"-"`

	// whole is set if Redact has changed Arguments.
	whole []string
}

// Origin says how a command was found, for weighing it against others.
type Origin struct {
	// Family is the toolchain. Commands of two families do different work, so neither outranks the other.
	Family string
	Rank   int
	Why    string
	source string
}

func convention(family, why string) Origin {
	return Origin{family, RankConvention, why, SourceConvention}
}

// NewCommand makes a local command with the effects that any project's tools need.
func NewCommand(capability, component, dir string, vector []string) *Command {
	return &Command{
		Capability: capability, Component: component, Environment: Local, WorkingDirectory: dir,
		Executable: vector[0], Arguments: append([]string{}, vector[1:]...),
		Effects: facts.Access{
			Read: []string{"project"}, Write: []string{"project"}, Net: []string{}, Exec: []string{"*"}, Env: []string{},
		},
		Evidence: []facts.CommandEvidence{},
	}
}

// Vector is the executable and its arguments.
func (c *Command) Vector() []string { return append([]string{c.Executable}, c.Arguments...) }

// String quotes the command for a POSIX shell.
func (c *Command) String() string { return Quote(c.Vector()) }

// Quote writes an argument vector as a POSIX shell would read it.
func Quote(vector []string) string {
	words := make([]string, len(vector))
	for i, word := range vector {
		// An equals sign needs quotes only in the first word.
		if bare := strings.ReplaceAll(word, "=", "-"); i > 0 && escape.ShellWord(bare) == bare {
			words[i] = word
		} else {
			words[i] = escape.ShellWord(word)
		}
	}
	return strings.Join(words, " ")
}

// Compare orders commands as the lock lists them. It is 0 for two records of the same command.
func Compare(a, b *Command) int {
	return cmp.Or(
		compareFolders(a.Component, b.Component),
		compareCapabilities(a.Capability, b.Capability),
		cmp.Compare(b.Environment, a.Environment),
		cmp.Compare(a.Source, b.Source),
		cmp.Compare(a.Executable, b.Executable),
		slices.Compare(a.Arguments, b.Arguments),
		cmp.Compare(a.WorkingDirectory, b.WorkingDirectory),
	)
}

func compareFolders(a, b string) int {
	rootFirst := func(dir string) string {
		if dir == "." {
			return ""
		}
		return dir
	}
	return cmp.Compare(rootFirst(a), rootFirst(b))
}

func compareCapabilities(a, b string) int {
	return cmp.Compare(slices.Index(Capabilities(), a), slices.Index(Capabilities(), b))
}

// byName tells the capability of a script, target or task from its name.
func byName(name string) (capability string, rank int, known bool) {
	name = strings.NewReplacer(":", "-", "_", "-", ".", "-").Replace(strings.ToLower(name))
	for _, names := range []struct{ capability, exact, usual, synonyms string }{
		{Install, "", "deps install-deps deps-install", "dependencies install-dependencies"},
		{Build, "", "build", "build-all compile"},
		{Lint, "lint-check", "lint", "lint-all check-lint linter eslint"},
		{Typecheck, "", "typecheck type-check", "check-types check-type types-check typechecks test-types lint-types tsc mypy typing"},
		{TestUnit, "", "test-unit", "unit unit-test unit-tests unittest unittests tests-unit test-short"},
		{TestAll, "test-all", "test", "tests all-tests run-tests"},
	} {
		for rank, list := range []string{RankExact: names.exact, RankUsual: names.usual, RankSynonym: names.synonyms} {
			if oneOf(name, list) {
				return names.capability, rank, true
			}
		}
	}
	return "", 0, false
}
