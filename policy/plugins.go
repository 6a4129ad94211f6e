package policy

import (
	"context"
	"fmt"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// JudgePlugins notes in each skill's facts what denies its plugin, so that the document can be saved and judged on its own.
// The gate does this by itself whenever it judges.
func (g *Gate) JudgePlugins(ctx context.Context, skills []*facts.Skill) error {
	return g.judgePlugins(ctx, decision.Request{}, skills)
}

// judgePlugins asks about each plugin once. What its denial means for a skill is for the rules to say.
func (g *Gate) judgePlugins(ctx context.Context, request decision.Request, skills []*facts.Skill) error {
	var plugins []*facts.Skill
	for _, skill := range skills {
		if plugin := skill.Plugin.Document; plugin != nil && !slices.Contains(plugins, plugin) {
			plugins = append(plugins, plugin)
		}
	}
	// To run or copy a skill is not to run or install its plugin.
	asked := decision.Request{Action: decision.ActionLoad, Time: request.Time, Harness: request.Harness}
	if request.Action == decision.ActionAudit {
		asked.Action = request.Action
	}
	asked = g.complete(asked)
	denials := make([][]facts.Denial, len(plugins))
	err := parallel.ForEachErr(len(plugins), func(i int) error {
		answer, err := g.engine.Decide(ctx, &decision.Input{Skill: plugins[i], Request: asked})
		if err != nil {
			return fmt.Errorf("%w (while judging %s)", err, plugins[i].Path)
		}
		denials[i] = answer.Denials()
		return nil
	})
	for _, skill := range skills {
		if i := slices.Index(plugins, skill.Plugin.Document); i >= 0 && err == nil {
			skill.Plugin.Denials = denials[i]
		}
	}
	return err
}
