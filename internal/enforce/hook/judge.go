package hook

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/policy"
)

// defaultAgent is the subagent that Claude Code starts when none is named.
const defaultAgent = "general-purpose"

// request is all that one event would load.
type request struct {
	// dirs are the folders from which the harness may have found skills. Relative paths start at the first.
	dirs []string
	// names are about to load, and are judged even if they have no folder.
	names []string
	// mentions are words of a prompt, which count only if they name a skill.
	mentions []mention
	// paths count only if they lie inside a skill.
	paths []string
	// folders are skills, wherever they lie.
	folders []string
	// agents are subagents about to start.
	agents []string
}

func (h Hook) judge(ctx context.Context, asked request) outcome {
	if len(asked.names)+len(asked.mentions)+len(asked.paths)+len(asked.folders)+len(asked.agents) == 0 {
		return outcome{}
	}
	step := policy.Step{Dirs: h.workingFolders(asked.dirs), Names: asked.names, Agents: asked.agents}
	dir := step.Dirs[0]
	step.Paths = existing(dir, asked.paths)
	for _, folder := range asked.folders {
		step.Folders = append(step.Folders, absolute(dir, folder))
	}
	for _, m := range asked.mentions {
		mention := policy.Mention{Names: readings(m.word)}
		if m.link != "" {
			mention.Links = existing(dir, []string{m.link})
		}
		step.Mentions = append(step.Mentions, mention)
	}
	results, err := h.Check(ctx, step)
	if last := len(results) - 1; err == nil && last >= 0 && !results[last].Decision.Allow {
		return outcome{denied: results[last]}
	}
	return outcome{admitted: results, err: err}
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
