package main

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
)

func factsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "facts [SKILL|PATH...]",
		GroupID: groupInspect,
		Short:   "Print fact documents, as JSON Lines",
		Example: `  skillvisa facts pdf | jq .digest
  skillvisa facts --output laptop.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			targets, err := a.targets("jsonl", "json")
			if err != nil {
				return err
			}
			skills, err := a.collect(cmd.Context(), args)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(skills, func(skill *facts.Skill) bool { return skill.Plugin.Document != nil }) {
				gate, err := a.gate()
				if err == nil {
					err = gate.JudgePlugins(cmd.Context(), skills)
				}
				if err != nil {
					return err
				}
			}
			for _, t := range targets {
				err = errors.Join(err, a.write(t, func(w io.Writer) error { return writeLines(w, skills) }))
			}
			return err
		},
	}
}

func writeLines(w io.Writer, skills []*facts.Skill) error {
	for _, skill := range skills {
		if err := encodeJSON(w, skill, ""); err != nil {
			return err
		}
	}
	return nil
}

// collect returns the facts of the skills that ids or paths name, or of all skills if there are no names.
func (a *app) collect(ctx context.Context, names []string) ([]*facts.Skill, error) {
	a.showProgress()
	auditor, err := a.auditor()
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		skills, notices, err := auditor.Audit(ctx)
		if a.notice(notices...); err == nil && len(skills) == 0 {
			err = a.sayWhereSearched()
		}
		return skills, err
	}
	var all []*facts.Skill
	seen := map[[2]string]bool{}
	for _, name := range names {
		skills, _, err := a.skillsNamed(ctx, auditor, name)
		if err != nil {
			return nil, err
		}
		for _, skill := range skills {
			// Several plugins and a skill can share a folder.
			key := [2]string{skill.Path}
			if skill.IsPlugin() {
				key[1] = skill.ID
			}
			if !seen[key] {
				all, seen[key] = append(all, skill), true
			}
		}
	}
	return all, nil
}

// withoutUnsearched makes notices of the places that could not be searched, for commands that judge nothing.
func (a *app) withoutUnsearched(skills []*facts.Skill) []*facts.Skill {
	return slices.DeleteFunc(skills, func(skill *facts.Skill) bool {
		if skill.Unsearched() {
			a.notice(skill.Path + " " + skill.Problems[0].Message)
		}
		return skill.Unsearched()
	})
}

// skillsNamed returns what could load for an id or a skill's path, or else, with isFolder set, every skill below a folder.
func (a *app) skillsNamed(ctx context.Context, auditor *audit.Auditor, name string) (skills []*facts.Skill, isFolder bool, err error) {
	skills, err = auditor.Resolve(ctx, name)
	// A plugin's folder is a folder of skills too.
	if _, statErr := os.Stat(name); statErr != nil || !errors.Is(err, audit.ErrNotFound) && (err != nil || !skills[0].IsPlugin()) {
		return skills, false, withSearchHint(err)
	}
	skills, notices, err := auditor.Audit(ctx, name)
	a.notice(notices...)
	return skills, true, withSearchHint(err)
}
