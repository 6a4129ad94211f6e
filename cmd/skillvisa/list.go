package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

type listedSkill struct {
	ID        string          `json:"id"`
	Path      string          `json:"path"`
	Tier      string          `json:"tier"`
	Kind      string          `json:"kind"`
	Version   string          `json:"version"`
	Digest    string          `json:"digest"`
	Origin    facts.Origin    `json:"origin"`
	Harnesses []facts.Harness `json:"harnesses"`
	Shadowing facts.Shadowing `json:"shadowing"`
	// Format tells a plugin from a skill, and Plugin is the id of the one that it is or belongs to.
	Format string `json:"format"`
	Plugin string `json:"plugin"`
}

func listCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "list [SKILL|PATH...]",
		GroupID: groupInspect,
		Short:   "List the skills and plugins, and the harnesses that load each",
		Example: `  skillvisa list
  skillvisa list --harness claude --format json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			skills, err := a.collect(cmd.Context(), args)
			if err != nil {
				return err
			}
			skills = slices.DeleteFunc(a.withoutUnsearched(skills), (*facts.Skill).IsSettings)
			listed := make([]listedSkill, len(skills))
			for i, s := range skills {
				listed[i] = listedSkill{s.ID, s.Path, s.Tier, s.Kind, s.Manifest.Version, s.Digest, s.Origin, s.Harnesses, s.Shadowing, s.Manifest.Format, s.Plugin.ID}
			}
			return a.show(listed, func(p *terminal.Printer) {
				var rows [][]string
				for _, s := range skills {
					kind := s.Kind
					if s.IsPlugin() {
						kind = facts.FormatPlugin
					}
					rows = append(rows, []string{s.ID, s.Tier, kind, loadedBy(s), p.Path(s.Path), s.Origin.Brief()})
				}
				p.Table([]string{"SKILL", "TIER", "KIND", "LOADED BY", "PATH", "ORIGIN"}, rows)
			})
		},
	}
}

func loadedBy(skill *facts.Skill) string {
	var names []string
	for _, h := range skill.Harnesses {
		if h.Active {
			names = append(names, h.Name)
		}
	}
	if len(names) == 0 && skill.Plugin.ID != "" && !skill.Plugin.Enabled {
		return "none (switched off)"
	}
	if len(names) == 0 {
		names = []string{"none"}
	}
	text := strings.Join(slices.Compact(names), ", ")
	if len(skill.Shadowing.ShadowedBy) > 0 {
		text += " (shadowed)"
	}
	return text
}
