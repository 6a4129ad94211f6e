package repo

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
	"github.com/skillvisa/skillvisa/internal/repo/shelltext"
)

// Init writes the first lock.
func (r *Repository) Init() error {
	if r.Locked() {
		return errors.New(LockFile + " exists; bring it up to date with: skillvisa repo refresh")
	}
	_, err := r.Refresh()
	return err
}

// Refresh pins what the files now say, keeps the overrides, and returns the entries that had drifted.
func (r *Repository) Refresh() (drifted []*Entry, err error) {
	if err := r.checkReadable(); err != nil {
		return nil, err
	}
	var commands []*discover.Command
	for _, entry := range r.Entries {
		if len(entry.Changes) > 0 {
			drifted = append(drifted, entry)
		}
		if !entry.undefined {
			commands = append(commands, entry.Command)
		}
	}
	return drifted, r.save(commands)
}

func (r *Repository) checkReadable() error {
	if problems := r.Unreadable(); len(problems) > 0 {
		return fmt.Errorf("%s; correct it first, as %s is not written from files that cannot be read", DescribeProblem(problems[0]), LockFile)
	}
	return nil
}

// DescribeProblem gives a problem with its file and line.
func DescribeProblem(problem facts.Problem) string {
	return prose.Position(problem.File, problem.Line) + " " + problem.Message
}

func (r *Repository) save(commands []*discover.Command) error {
	commands = append([]*discover.Command{}, commands...) // Even an empty lock is not nil.
	if err := writeLock(r.Root, commands); err != nil {
		return err
	}
	r.lock = commands
	r.compareWithLock()
	return nil
}

// Summary is the state of the lock after an edit.
type Summary struct {
	File      string        `json:"file"`
	Commands  int           `json:"commands"`
	Changed   []*Entry      `json:"changed"`
	Ambiguous []*Resolution `json:"ambiguous"`
}

// Summarise describes the lock that an edit has just written, with the choices that are still open.
func (r *Repository) Summarise(changed []*Entry) (*Summary, error) {
	summary := &Summary{File: filepath.Join(r.Root, filepath.FromSlash(LockFile)), Commands: len(r.lock), Changed: changed}
	resolutions, err := r.ChooseAll(Query{Environment: discover.Local})
	for _, resolution := range resolutions {
		if resolution.Status == Ambiguous {
			summary.Ambiguous = append(summary.Ambiguous, resolution)
		}
	}
	return summary, err
}

// Choice is a team's command for a capability.
type Choice struct {
	Query
	// Words is an argument vector, or one word of shell text that converts to one.
	Words []string
	// Dir is relative to the root. It defaults to the component's folder.
	Dir      string
	Reason   string
	ReadOnly bool
	Net, Env []string
}

// Override records a choice. The lock's other entries stay as they are, drifted or not.
func (r *Repository) Override(choice Choice) (*discover.Command, error) {
	target, err := r.slotFor(choice.Query)
	if err != nil {
		return nil, err
	}
	vector, err := toVector(choice.Words)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(normalise("net", choice.Net), normalise("env", choice.Env)); err != nil {
		return nil, err
	}
	command := discover.NewCommand(target.capability, target.component, cmp.Or(choice.Dir, target.component), vector)
	command.Environment, command.Source, command.Reason = target.environment, discover.SourceOverride, choice.Reason
	command.Effects.Env = choice.Env
	if choice.ReadOnly {
		command.Effects.Write = nil
	}
	if err := validate(command); err != nil {
		return nil, err
	}
	if _, err := WorkingFolder(r.Root, command.WorkingDirectory); err != nil {
		return nil, err
	}
	r.Survey.Trace(command)
	if len(choice.Net) > 0 {
		command.Effects.Net = choice.Net
	}
	commands := r.Survey.Commands
	if r.Locked() {
		commands = r.lock
	} else if err := r.checkReadable(); err != nil {
		return nil, err
	}
	return command, r.save(append(withoutOverride(commands, target), command))
}

// normalise puts declared hosts or variables in the form that a skill's declaration takes.
func normalise(kind string, words []string) error {
	for i, word := range words {
		var want string
		if words[i], want = manifest.GrantValue(kind, word); words[i] == "" {
			return fmt.Errorf("--%s cannot take %q; write %s", kind, word, want)
		}
	}
	return nil
}

// RemoveOverride drops the override that a query names.
func (r *Repository) RemoveOverride(query Query) error {
	if !r.Locked() {
		return ErrNoLock
	}
	target, err := r.slotFor(query)
	if err != nil {
		return err
	}
	kept := withoutOverride(r.lock, target)
	if len(kept) == len(r.lock) {
		return fmt.Errorf("there is no %s override of %s in %s", target.environment, target.capability, describeComponent(target.component))
	}
	return r.save(kept)
}

func (r *Repository) slotFor(query Query) (slot, error) {
	component, err := r.component(query)
	return slot{query.Capability, component, cmp.Or(query.Environment, discover.Local)}, err
}

func withoutOverride(commands []*discover.Command, target slot) []*discover.Command {
	return slices.DeleteFunc(slices.Clone(commands), func(command *discover.Command) bool {
		return command.Source == discover.SourceOverride && slotOf(command) == target
	})
}

// toVector refuses what was meant for a shell, which would otherwise run as odd arguments.
func toVector(words []string) ([]string, error) {
	if len(words) == 0 {
		return nil, errors.New("give the command after --, as in: skillvisa repo override test.all -- make check")
	}
	text := words[0]
	for _, word := range words[1:] {
		if !slices.Contains([]string{"|", "||", "|&", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1", "&>"}, word) {
			word = "ARGUMENT"
		}
		text += " " + word
	}
	calls, err := shelltext.Vectors(text)
	if err == nil && len(calls) != 1 {
		err = errors.New("is not one command")
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not convertible to an argument vector: it %w; put it in a script or a Makefile target, and name that",
			strings.Join(words, " "), err)
	}
	if len(words) == 1 {
		return calls[0].Words, nil
	}
	return words, nil
}

// WorkingFolder resolves a stored folder through its links, and checks that it is a folder inside root.
func WorkingFolder(root, stored string) (string, error) {
	dir, err := repopath.Real(root, stored)
	if err != nil {
		return "", fmt.Errorf("cannot use the working folder %s: %w", stored, err)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("cannot use the working folder %s: it is not a folder", stored)
	}
	return dir, nil
}
