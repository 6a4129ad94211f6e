package hook

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func (h Hook) judge(ctx context.Context, spec *hookspec.Hook, asked hookspec.Request) outcome {
	notes := h.notes(asked.Session)
	if asked.Added != "" {
		return outcome{err: notes.add(noteAdded, asked.Added)}
	}
	step := h.step(asked, notes.read(noteAdded))
	if restart, err := h.guardPlugins(ctx, step); restart != "" || err != nil && step.Prompt {
		return outcome{restart: restart, err: err}
	}
	if step.Start {
		if notes.forgetOthers(); spec.Hide != nil {
			return outcome{hidden: h.Denied(ctx, step)}
		}
	}
	step.Started = h.startedFiles(asked, step)
	results, err := h.Check(ctx, step)
	end := outcome{results: results, denied: decision.Refusal(results), err: err}
	end.mayAsk = asked.Moment == hookspec.ToolCall && !harness.Named(h.Harness).ReadArguments(step.Arguments).Unattended
	h.confine(ctx, spec, asked, step, &end)
	return end
}

// step puts a request into the gate's terms.
func (h Hook) step(asked hookspec.Request, added []string) policy.Step {
	step := policy.Step{
		Dirs: h.workingFolders(asked.Dirs), Names: asked.Names, Agents: asked.Agents, Workflow: policy.Workflow(asked.Workflow),
		Session: asked.Session, Prompt: asked.Moment == hookspec.Prompt, Start: asked.Moment == hookspec.SessionStart,
		Arguments: h.Parent.Arguments, Environ: h.Parent.Environ, Added: added,
	}
	dir := step.Dirs[0]
	command := readCommand(asked.Command, asked.CommandDir, h.Getenv)
	paths := slices.Concat(asked.Reads, []string{asked.Workflow.File})
	if asked.Attaches {
		paths = append(paths, attachedPaths(asked.Prompt)...)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	for i, path := range paths {
		paths[i] = expandHome(path, h.Getenv)
	}
	step.Paths = existing(dir, append(paths, command.touched...))
	step.OnlyReads = asked.Moment == hookspec.ToolCall && command.use < runs && asked.Workflow.File == ""

	for _, path := range asked.Writes {
		command.written = append(command.written, absolute(filepath.Join(asked.CommandDir, "."), expandHome(path, h.Getenv)))
	}
	step.Writes, step.Removes = targets(dir, command.written), targets(dir, command.removed)
	for _, arguments := range command.own {
		change := decision.Change{Command: h.Subcommand(arguments), Arguments: arguments}
		if change.Command == "run" {
			change.Run = h.typedRun(arguments, command, step)
		}
		if change.Command != "" {
			step.Commands = append(step.Commands, change)
		}
	}
	for _, folder := range asked.Folders {
		step.Folders = append(step.Folders, absolute(dir, folder))
	}
	if asked.Typed != "" {
		step.Mentions = []policy.Mention{{Names: []string{asked.Typed}}}
	}
	for _, m := range mentions(asked.Prompt, asked.Sigils, h.Getenv) {
		mention := policy.Mention{Names: readings(m.word)}
		if m.link != "" {
			mention.Links = existing(dir, []string{m.link})
		}
		step.Mentions = append(step.Mentions, mention)
	}
	return step
}

func (h Hook) workingFolders(named []string) (dirs []string) {
	for _, dir := range named {
		if dir == "" {
			continue
		}
		if dir = filepath.Clean(absolute(h.Dir, dir)); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	if len(dirs) == 0 {
		return []string{h.Dir}
	}
	return dirs
}
