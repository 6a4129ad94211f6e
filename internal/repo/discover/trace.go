package discover

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
	"github.com/skillvisa/skillvisa/internal/repo/shelltext"
)

// maxCalls bounds the calls followed from one command.
const maxCalls = 20_000

// place is the file and line of a call. dir is its working folder, and empty if that is unknown or outside the repository.
// direct is true for the command itself, and false for what its scripts call.
type place struct {
	dir, file string
	line      int
	direct    bool
}

// join resolves a path as a call at this place would, or returns "".
func (p place) join(name string) string {
	if p.dir == "" || path.IsAbs(name) || strings.Contains(name, shelltext.Unknown) {
		return ""
	}
	joined, _ := repopath.Clean(path.Join(p.dir, name))
	return joined
}

// tracer follows one command through the scripts, recipes and tasks behind it.
type tracer struct {
	survey       *Survey
	evidence     []facts.CommandEvidence
	calls        []facts.CommandCall
	problems     []facts.Problem
	capabilities []string
	reached      []string
	entered      map[string]bool
	fetches      bool
	steps        int
}

func (s *Survey) newTracer() *tracer { return &tracer{survey: s, entered: map[string]bool{}} }

// Trace adds to a command the evidence behind it, the programs that it calls and the files that could not be read.
func (s *Survey) Trace(command *Command) {
	command.Arguments = command.WholeArguments()
	defer command.Redact()
	t := s.newTracer()
	t.evidence = slices.Clone(command.Evidence)
	t.call(place{dir: command.WorkingDirectory, direct: true}, command.Vector())
	if t.steps > maxCalls {
		t.problems = append(t.problems, unreadable(command.WorkingDirectory+"/", 0, fmt.Sprintf("has more than %d calls behind one command", maxCalls)))
	}
	for _, problem := range s.Problems {
		if Concerns(problem, command.Component, command.Environment) {
			t.problems = appendNew(t.problems, problem)
		}
	}
	command.Evidence = append([]facts.CommandEvidence{}, t.evidence...)
	command.Problems = append([]facts.Problem{}, t.problems...)
	command.Calls, command.Reaches = t.calls, t.reached
	command.Identity = identity(command.WorkingDirectory, command.Vector())
	if t.fetches || command.Capability == Install {
		command.Effects.Net = []string{"*"}
	}
}

// Concerns reports whether an unreadable file could have defined commands for this component and environment.
func Concerns(problem facts.Problem, component, environment string) bool {
	dir := path.Dir(problem.File)
	if dir == workflowFolder {
		return environment == CI
	}
	return dir == component && environment == Local
}

// identity names what a call starts, whatever its spelling and its flags.
func identity(dir string, words []string) string {
	what := words
	switch program := programName(words[0]); {
	case oneOf(program, nodeManagers):
		call := parseNodeCall(words)
		what = []string{program, cmp.Or(call.script, "install")}
		dir = path.Join(dir, call.dir)
	case program == "make":
		call := parseMakeCall(words)
		what = append([]string{program}, call.targets...)
		dir = path.Join(dir, call.dir)
	case wrapped(words) != nil:
		return identity(dir, wrapped(words))
	case oneOf(program, "go cargo uv poetry pdm pip poe task just"):
		what = append([]string{program}, operands(words)...)
		what = what[:min(2, len(what))]
	default:
		what = what[:1]
	}
	return dir + ": " + strings.Join(what, " ")
}

// enter reports whether this is the first visit, so that scripts which call each other end.
func (t *tracer) enter(key ...string) bool {
	joined := strings.Join(key, "\x00")
	first := !t.entered[joined]
	t.entered[joined] = true
	t.steps++
	return first && t.steps <= maxCalls
}

func (t *tracer) pin(evidence ...facts.CommandEvidence) {
	t.evidence = appendNew(t.evidence, evidence...)
}

// inherit takes on the survey's problems with these files.
func (t *tracer) inherit(files ...string) {
	for _, problem := range t.survey.Problems {
		if slices.Contains(files, problem.File) {
			t.problems = appendNew(t.problems, problem)
		}
	}
}

// text follows shell text that starts at a place.
func (t *tracer) text(at place, text string) {
	at.direct = false
	first, start := at.line, at.dir
	for _, call := range shelltext.Calls(text) {
		at.line = first + call.Line - 1
		if oneOf(call.Words[0], "cd pushd") {
			// Scripts often change to a folder that they compute, and it is mostly the one that they started in.
			at.dir = cmp.Or(at.join(call.Words[len(call.Words)-1]), start)
			continue
		}
		t.call(at, call.Words)
	}
}

func (t *tracer) call(at place, words []string) {
	if t.steps++; t.steps > maxCalls {
		return
	}
	program := programName(words[0])
	text, hasText := shellText(words)
	t.record(at, words, hasText)
	switch inner := wrapped(words); {
	case hasText:
		t.text(at, text)
	case t.followTask(at.dir, words):
	case inner != nil:
		t.call(at, inner)
	case oneOf(program, nodeManagers):
		t.nodeManager(at, words)
	case oneOf(program, "npm-run-all npm-run-all2 run-s run-p"), program == "node" && slices.Contains(words, "--run"):
		t.scriptRunner(at, words, false)
	case program == "concurrently":
		t.scriptRunner(at, words, false)
		t.text(at, strings.Join(operands(words), "\n"))
	case oneOf(program, "turbo lerna nx"):
		t.scriptRunner(at, words, true)
	case oneOf(program, "make gmake"):
		t.make(at, words)
	case oneOf(program, "task just"):
		t.recipes(at, words)
	case oneOf(program, shells+" source .") && len(operands(words)) > 0:
		t.scriptFile(at, operands(words)[0], true)
	case strings.Contains(words[0], "/"):
		t.scriptFile(at, words[0], false)
	}
}

// record notes each program once for each way in which it is used.
func (t *tracer) record(at place, words []string, hasText bool) {
	call := facts.CommandCall{Program: programName(words[0]), Direct: at.direct, Installs: installs(words), ShellText: hasText}
	if t.enter("call", fmt.Sprint(call)) {
		call.File = at.file
		if at.file != "" {
			call.Line = at.line
		}
		t.calls = append(t.calls, call)
	}
	t.fetches = t.fetches || fetches(words)
	t.capabilities = appendNew(t.capabilities, capabilityOf(words))
	if !at.direct {
		t.reached = append(t.reached, identity(at.dir, words))
	}
}

// scriptFile pins a script of the repository, and follows it if it is for a shell.
func (t *tracer) scriptFile(at place, name string, forShell bool) {
	file := at.join(name)
	if !t.survey.tree.has(file) || !t.enter("file", at.dir, file) {
		return
	}
	text, err := t.survey.tree.read(file)
	// A compiled program is no script, and differs from one build to the next.
	if !forShell && (errors.Is(err, safefs.ErrTooLarge) && !t.survey.tree.isScript(file) || strings.Contains(text, "\x00")) {
		return
	}
	if err != nil {
		t.survey.problem(file, 0, "cannot be read: "+err.Error())
		t.inherit(file)
		return
	}
	t.pin(wholeFile(file, text))
	firstLine, _, _ := strings.Cut(text, "\n")
	namesShell := slices.ContainsFunc(strings.Fields(firstLine), func(word string) bool { return oneOf(path.Base(word), shells) })
	if forShell || namesShell || !strings.HasPrefix(firstLine, "#!") {
		t.text(place{dir: at.dir, file: file, line: 1}, text)
	}
}

func wholeFile(file, text string) facts.CommandEvidence {
	return facts.CommandEvidence{File: file, Line: 1, Name: "whole file", Digest: fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text)))}
}
