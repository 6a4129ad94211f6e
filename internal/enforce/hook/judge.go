package hook

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func (h Hook) judge(ctx context.Context, asked hookspec.Request) outcome {
	mentioned, paths := mentions(asked.Prompt, asked.Sigils, h.Getenv)
	paths = slices.Concat(paths, asked.Paths, commandPaths(asked.Command, asked.CommandDir, h.Getenv))
	if len(asked.Names)+len(mentioned)+len(paths)+len(asked.Folders)+len(asked.Agents) == 0 {
		return outcome{}
	}
	step := policy.Step{Dirs: h.workingFolders(asked.Dirs), Names: asked.Names, Agents: asked.Agents}
	dir := step.Dirs[0]
	step.Paths = existing(dir, paths)
	for _, folder := range asked.Folders {
		step.Folders = append(step.Folders, absolute(dir, folder))
	}
	for _, m := range mentioned {
		mention := policy.Mention{Names: readings(m.word)}
		if m.link != "" {
			mention.Links = existing(dir, []string{m.link})
		}
		step.Mentions = append(step.Mentions, mention)
	}
	results, err := h.Check(ctx, step)
	return outcome{admitted: results, denied: decision.Refusal(results), err: err}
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
