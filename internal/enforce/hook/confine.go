package hook

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/enforce/launch"
	"github.com/skillvisa/skillvisa/internal/enforce/rewrite"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Confiner sends the scripts that an agent starts through run.
type Confiner struct {
	// Check is the gate, as policy.CheckScript is.
	Check func(context.Context, policy.Step, *facts.Skill, decision.Script) (confine bool, _ *decision.Result, _ error)
	// Run is the command line of skillvisa run, with the flags that choose policy.
	Run func() ([]string, error)
	// Read reads the arguments of a use of run, which hold that word too.
	Read func(arguments []string) RunLine
}

func (h Hook) shell(asked hookspec.Request, step policy.Step, prefix func(rewrite.Start) []string) rewrite.Shell {
	return rewrite.Shell{Dir: absolute(step.Dirs[0], cmp.Or(asked.CommandDir, ".")), Getenv: h.Getenv, Prefix: prefix}
}

// startedFiles lists the files that a command would start. Some, such as a Python module, are named by no word of it.
func (h Hook) startedFiles(asked hookspec.Request, step policy.Step) (files []string) {
	if asked.Command == "" {
		return nil
	}
	h.shell(asked, step, func(start rewrite.Start) []string {
		for _, file := range start.Files {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				files = append(files, file)
			}
		}
		return nil
	}).Rewrite(asked.Command)
	return files
}

// confine asks about each script that the command starts from the skills just judged, and rewrites the command as policy says.
func (h Hook) confine(ctx context.Context, spec *hookspec.Hook, asked hookspec.Request, step policy.Step, end *outcome) {
	skills := skillsIn(end.results)
	if asked.Command == "" || len(skills) == 0 || end.err != nil || end.denied != nil && !end.denied.Decision.Ask {
		return
	}
	rewritten := h.shell(asked, step, func(start rewrite.Start) (prefix []string) {
		if spec.Rewrite == nil {
			start.Obstacle = cmp.Or(start.Obstacle, "this harness lets no hook change a command")
		}
		holders, file := holding(skills, start)
		if holders == nil {
			if holders, file = holdingUnpinned(skills, start); holders != nil {
				start.Obstacle = cmp.Or(start.Obstacle, "this file is not among those that its digest covers")
			}
		}
		if holders != nil && start.Obstacle == "" && h.movesUserLayer(asked.Command) {
			start.Obstacle = "this command sets HOME or XDG_CONFIG_HOME, which would choose the policy of the run"
		}
		for _, skill := range holders {
			confine, result, err := h.Confiner.Check(ctx, step, skill, decision.Script{File: file, Obstacle: start.Obstacle})
			if err == nil && confine {
				prefix, err = h.runLine(step)
				prefix = append(prefix, skill.Path, "--for-agent", h.projectFor(skill, step.Dirs), "--")
			}
			if end.err = cmp.Or(end.err, err); err == nil {
				end.results = replacing(end.results, result)
			}
		}
		return prefix
	}).Rewrite(asked.Command)
	if end.denied = decision.Refusal(end.results); rewritten == asked.Command {
		return
	}
	// A yes to a question about another skill would start the command as it was given.
	end.command, end.mayAsk = rewritten, false
}

// movesUserLayer reports whether run, put into the command, would take its grants from a folder that the command names.
func (h Hook) movesUserLayer(command string) bool {
	set := readCommand(command, "", h.Getenv).variables
	line, _ := h.Confiner.Run()
	return !slices.Contains(line, "--user-layer") && (slices.Contains(set, "HOME") || slices.Contains(set, "XDG_CONFIG_HOME"))
}

func skillsIn(results []*decision.Result) (skills []*facts.Skill) {
	for _, result := range results {
		if result.Skill != nil && result.Skill.Path != "" {
			skills = append(skills, result.Skill)
		}
	}
	return skills
}

// holding finds the innermost skill or plugin that holds a start's file. Where the command does not show the file, any of them may.
func holding(skills []*facts.Skill, start rewrite.Start) (holders []*facts.Skill, name string) {
	if start.Files == nil {
		return skills, ""
	}
	for _, file := range start.Files {
		for _, skill := range skills {
			if listed := launch.ListedFile(skill, file); listed != "" && (holders == nil || len(listed) < len(name)) {
				holders, name = []*facts.Skill{skill}, listed
			}
		}
		if holders != nil {
			break
		}
	}
	return holders, name
}

// holdingUnpinned finds a skill with a start's file in a folder that is never listed, such as __pycache__.
func holdingUnpinned(skills []*facts.Skill, start rewrite.Start) (holders []*facts.Skill, name string) {
	for _, file := range start.Files {
		file = workdir.Real(file)
		for _, skill := range skills {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && workdir.Within(filepath.Dir(file), skill.Path) {
				return []*facts.Skill{skill}, filepath.ToSlash(file[len(skill.Path)+1:])
			}
		}
	}
	return nil, ""
}

// replacing puts a later result in the place of the one about the same skill, unless that one refuses for good.
func replacing(results []*decision.Result, later *decision.Result) []*decision.Result {
	i := slices.IndexFunc(results, func(result *decision.Result) bool { return result.Skill == later.Skill })
	if earlier := results[i].Decision; earlier.Allow || earlier.Ask && !later.Decision.Allow {
		results[i] = later
	}
	return results
}

// projectFor prefers the folder that the session started in, so that a cd does not move what a script may reach.
func (h Hook) projectFor(skill *facts.Skill, dirs []string) string {
	project := ""
	for _, dir := range slices.Backward(append([]string{h.Dir}, dirs...)) {
		where, err := workdir.Find(dir)
		switch {
		case err != nil, where.Project == "", workdir.Within(where.Project, cmp.Or(skill.Plugin.Path, skill.Path)):
		case project == "", where.Repo != "" && workdir.Within(where.Repo, project): // a worktree inside the project
			project = where.Project
		}
	}
	return cmp.Or(project, dirs[0])
}
