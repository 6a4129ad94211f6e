package launch

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Command is a run of a command that a repository defines.
type Command struct {
	// Command's Executable is a name on PATH, or a path relative to Dir.
	Command *facts.Command
	// WholeArguments, if set, are passed in the place of Command's, in which secrets are blanked.
	WholeArguments []string
	Dir            string
	// Env is the whole environment. Confined, the sandbox replaces PATH, HOME, TMPDIR and the proxy variables.
	Env []string
	// Confine is the access to enforce. With nil the command runs unconfined, and the next three fields are not used.
	Confine *facts.Access
	// Project is the folder that the project scope means, and Readable adds read-only folders such as a module cache.
	Project  string
	Readable []string
	// Protect adds to the paths that stay read-only in a writable project.
	Protect []string
	// Secrets are values for Redact to blank.
	Secrets []string
	// Recheck, if set, can still refuse just before the start.
	Recheck func() error
}

// PrepareCommand gets a command ready to start.
func PrepareCommand(command Command) (*Prepared, error) {
	subject := *command.Command
	subject.Arguments = slices.Clone(subject.Arguments)
	if command.WholeArguments == nil {
		command.WholeArguments = subject.Arguments
	}
	p := &Prepared{recheck: command.Recheck, values: command.Secrets, isSubject: func(judged decision.Input) bool {
		other := judged.Command
		return other != nil && other.Executable == subject.Executable &&
			slices.Equal(other.Arguments, subject.Arguments) && other.WorkingDirectory == subject.WorkingDirectory
	}}
	if command.Confine != nil {
		access := command.Confine.Union()
		p.access, p.readable = &access, command.Readable
		return p.prepare(func() (sandbox.Spec, error) { return p.commandSpec(&command) })
	}
	var err error
	if p.program, err = exec.LookPath(command.executable()); err != nil {
		return nil, fmt.Errorf("cannot start %s: it is not installed, or not executable", subject.Executable)
	}
	p.box = sandbox.Unconfined(process.Command{Path: p.program, Args: command.WholeArguments, Env: command.Env, Dir: command.Dir})
	return p, nil
}

func (c *Command) isOwn() bool { return strings.ContainsAny(c.Command.Executable, `/\`) }

func (c *Command) executable() string {
	if c.isOwn() && !filepath.IsAbs(c.Command.Executable) {
		return filepath.Join(c.Dir, c.Command.Executable)
	}
	return c.Command.Executable
}

func (p *Prepared) commandSpec(command *Command) (spec sandbox.Spec, err error) {
	if err := checkScopes(p.access, false); err != nil {
		return spec, err
	}
	where, err := workdir.Find(command.Project)
	if err != nil {
		return spec, err
	}
	spec = sandbox.Spec{
		Program: command.executable(), Own: command.isOwn(), Args: command.WholeArguments,
		Dir: command.Dir, Env: command.Env, Read: slices.Clone(command.Readable), Finder: finderAt(where),
	}
	switch inProject, err := p.grantProject(&spec, where, command.Protect); {
	case err != nil:
		return spec, err
	case !inProject:
		return spec, fmt.Errorf("a confined command starts in %s, so its effects must include reading the project", command.Dir)
	case !spec.Own:
		if spec.Program, err = spec.Finder.Find(spec.Program); err != nil {
			return spec, fmt.Errorf("cannot start %w", err)
		}
	case !workdir.Within(workdir.Real(spec.Program), where.Dir):
		// Starting a file makes it readable, so a repository may not name just any.
		return spec, fmt.Errorf("cannot start %s confined: it is outside the project; name a program on PATH", command.Command.Executable)
	}
	return spec, nil
}
