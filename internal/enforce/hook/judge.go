package hook

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/discover/manifest"
	"github.com/skillvisa/skillvisa/policy/decision"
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

// judgement works through a request and stops at the first denial or error.
type judgement struct {
	outcome
	spaces     []Workspace
	seenNames  map[string]bool
	seenAgents map[string]bool
}

func (h Hook) judge(ctx context.Context, asked request) outcome {
	if len(asked.names)+len(asked.mentions)+len(asked.paths)+len(asked.folders)+len(asked.agents) == 0 {
		return outcome{}
	}
	j := judgement{seenNames: map[string]bool{}, seenAgents: map[string]bool{}}
	dirs := h.workingFolders(asked.dirs)
	for _, dir := range dirs {
		space, err := h.Open(dir)
		if err != nil {
			return outcome{err: err}
		}
		j.spaces = append(j.spaces, space)
	}
	for _, name := range asked.names {
		j.load(ctx, name)
	}
	for _, mention := range asked.mentions {
		j.mention(ctx, mention, dirs[0])
	}
	for _, agent := range asked.agents {
		j.start(ctx, agent)
	}
	for _, folder := range asked.folders {
		j.record(j.spaces[0].CheckPath(ctx, absolute(dirs[0], folder)))
	}
	j.touch(ctx, existing(dirs[0], asked.paths))
	return j.outcome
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

func (j *judgement) over() bool { return j.err != nil || j.denied != nil }

func (j *judgement) record(result *decision.Result, err error) {
	switch {
	case err != nil:
		j.err = err
	case result.Decision.Allow:
		j.admitted = append(j.admitted, result)
	default:
		j.denied = result
	}
}

// load judges a name that is certain to load. One without a folder must pass in every workspace.
func (j *judgement) load(ctx context.Context, name string) {
	if j.seenNames[name] {
		return
	}
	spaces := j.spaces
	if len(spaces) > 1 {
		if having := j.having(name); len(having) > 0 {
			spaces = having
		}
	}
	j.check(ctx, name, spaces)
}

// mention judges the skill that a link selects, and otherwise all that answer to the word.
func (j *judgement) mention(ctx context.Context, m mention, dir string) {
	if m.link != "" && j.touch(ctx, existing(dir, []string{m.link})) {
		return
	}
	for _, name := range readings(m.word) {
		if !j.seenNames[name] {
			j.check(ctx, name, j.having(name))
		}
	}
}

func (j *judgement) having(name string) (spaces []Workspace) {
	for _, space := range j.spaces {
		if j.over() {
			return nil
		}
		var found bool
		if found, j.err = space.Has(name); found {
			spaces = append(spaces, space)
		}
	}
	return spaces
}

func (j *judgement) check(ctx context.Context, name string, spaces []Workspace) {
	j.seenNames[name] = true
	for _, space := range spaces {
		if j.over() {
			return
		}
		result, err := space.CheckName(ctx, name)
		if j.record(result, err); j.over() {
			return
		}
		var agents []string
		agents, j.err = forkedAgents(result)
		for _, agent := range agents {
			j.start(ctx, agent)
		}
	}
}

// forkedAgents names the subagents in which a skill with "context: fork" runs.
func forkedAgents(result *decision.Result) (agents []string, err error) {
	for _, candidate := range append([]decision.Result{*result}, result.Candidates...) {
		skill := candidate.Skill
		where, given := skill.Manifest.Extra["context"]
		// The facts keep only the first value of a repeated key, and the harness may take another.
		if i := slices.IndexFunc(skill.Problems, manifest.IsRepeatedKey); given && i >= 0 {
			problem := skill.Problems[i]
			return nil, fmt.Errorf("%s %s; until then it is unknown which subagent it starts", filepath.Join(skill.Path, problem.File), problem.Message)
		}
		// JavaScript takes a list of one text for that text.
		if strings.Trim(fmt.Sprint(where), "[] ") == "fork" {
			agent := skill.Manifest.Extra["agent"]
			if agent != nil {
				agents = append(agents, fmt.Sprint(agent))
			}
			if name, _ := agent.(string); name == "" {
				agents = append(agents, defaultAgent)
			}
		}
	}
	return agents, nil
}

// start judges the skills that a subagent preloads, for which no event of their own fires.
func (j *judgement) start(ctx context.Context, agent string) {
	if j.seenAgents[agent] {
		return
	}
	j.seenAgents[agent] = true
	for _, space := range j.spaces {
		if j.over() {
			return
		}
		var names []string
		names, j.err = space.Preloads(agent)
		for _, name := range names {
			j.load(ctx, name)
		}
	}
}

// touch judges each skill that holds one of the paths, and reports whether there was any.
func (j *judgement) touch(ctx context.Context, paths []string) bool {
	judged := map[string]bool{}
	for _, space := range j.spaces {
		for _, path := range paths {
			if j.over() {
				return true
			}
			for _, skill := range space.Holding(path) {
				if !judged[skill] && !j.over() {
					judged[skill] = true
					j.record(space.CheckPath(ctx, skill))
				}
			}
		}
	}
	return len(judged) > 0
}
