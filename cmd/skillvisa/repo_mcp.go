package main

import (
	"context"
	"strings"

	"github.com/skillvisa/skillvisa/internal/enforce/mcpserver"
	"github.com/skillvisa/skillvisa/internal/repo"
	"github.com/skillvisa/skillvisa/internal/repo/render"
	"github.com/skillvisa/skillvisa/policy"
)

type repoQuestion struct {
	Capability  string `json:"capability" jsonschema:"one of deps.install, build, lint, typecheck, test.unit and test.all"`
	Component   string `json:"component,omitempty" jsonschema:"a folder relative to the repository's root, or a package's name"`
	Environment string `json:"environment,omitempty" jsonschema:"local or ci; by default local commands come first"`
}

type repoExplanation struct {
	render.Answer
	Explanation string `json:"explanation"`
}

func addRepoTools(s *mcpserver.Server, a *app) {
	// The policy and the files are read for each call, since the agent may have edited either.
	resolve := func(ctx context.Context, question repoQuestion) (*repo.Resolution, error) {
		gate, err := policy.Open(a.options)
		if err != nil {
			return nil, err
		}
		r, err := repo.Open(a.where.Project, a.where.Dir)
		if err != nil {
			return nil, err
		}
		return r.Resolve(ctx, gate.Decide, repo.Query(question))
	}
	mcpserver.AddTool(s, "repo_resolve", "Give the command that this repository defines for a capability, if policy allows it. Runs nothing.",
		func(ctx context.Context, question repoQuestion) (render.Answer, error) {
			resolution, err := resolve(ctx, question)
			if err != nil {
				return render.Answer{}, err
			}
			return render.NewAnswer(resolution), nil
		})
	mcpserver.AddTool(s, "repo_explain", "Explain the choice of a repository's command: its evidence, policy's findings and the alternatives. Runs nothing.",
		func(ctx context.Context, question repoQuestion) (repoExplanation, error) {
			resolution, err := resolve(ctx, question)
			if err != nil {
				return repoExplanation{}, err
			}
			var text strings.Builder
			render.Explanation(a.printer(&text), resolution)
			return repoExplanation{render.NewAnswer(resolution), text.String()}, nil
		})
}
