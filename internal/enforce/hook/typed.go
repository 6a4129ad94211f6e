package hook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// RunLine is a command line of run, as run itself reads it.
type RunLine struct {
	Skill string
	// Dir and Project are the values of --directory and --for-agent.
	Dir, Project string
	// Flags holds each one that is given, as --name=value.
	Flags []string
	// Idle is true if it would start nothing.
	Idle bool
}

// typedRun says how an agent's own use of run differs from the one that the hook would write.
func (h Hook) typedRun(arguments []string, given command, step policy.Step) *decision.TypedRun {
	line := h.Confiner.Read(arguments)
	if line.Idle {
		return nil
	}
	run := &decision.TypedRun{Skill: expandHome(line.Skill, h.Getenv), Variables: given.variables}
	// An agent may repeat a command that it has seen the hook write.
	own, _ := h.runLine(step)
	ownFlags := h.Confiner.Read(own[1:]).Flags
	for _, flag := range line.Flags {
		if name, _, _ := strings.Cut(flag, "="); !slices.Contains(ownFlags, flag) {
			run.Flags = append(run.Flags, name)
		}
	}
	session := h.added(step).Folders
	if where, err := workdir.Find(h.projectFor(&facts.Skill{}, step.Dirs)); err == nil && where.Project != "" {
		session = append(session, where.Project)
	}
	for _, folder := range given.folders {
		folder = absolute(step.Dirs[0], folder)
		for _, move := range []string{line.Dir, line.Project} {
			folder = absolute(folder, expandHome(cmp.Or(move, "."), h.Getenv))
		}
		folder = workdir.Real(folder)
		if !slices.ContainsFunc(session, func(own string) bool { return workdir.Within(folder, own) }) {
			run.Outside = append(run.Outside, folder)
		}
	}
	return run
}

// runLine is the command line of run under which it sees the policy and the roots that the hook sees.
func (h Hook) runLine(step policy.Step) ([]string, error) {
	line, err := h.Confiner.Run()
	added := h.added(step)
	if len(added.Folders)+len(added.Plugins) > 0 {
		line = append(line, "--harness", h.Harness)
	}
	for _, folder := range added.Folders {
		line = append(line, "--add-dir", folder)
	}
	for _, folder := range added.Plugins {
		line = append(line, "--plugin-dir", folder)
	}
	return line, err
}

// added gives, by their real paths, the folders and plugins that the user has added to the session.
func (h Hook) added(step policy.Step) harness.Launch {
	added := harness.Named(h.Harness).ReadArguments(step.Arguments)
	added.Folders = slices.Concat(added.Folders, step.Added)
	for _, folders := range [][]string{added.Folders, added.Plugins} {
		for i, folder := range folders {
			folders[i] = workdir.Real(absolute(step.Dirs[len(step.Dirs)-1], expandHome(folder, h.Getenv)))
		}
	}
	return added
}
