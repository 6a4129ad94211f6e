package main

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

type searchPaths struct {
	Roots     []searchedRoot `json:"roots"`
	Shadowing []shadow       `json:"shadowing"`
}

type searchedRoot struct {
	*harness.Root
	Skills int `json:"skills"`
}

type shadow struct {
	Harness string `json:"harness"`
	ID      string `json:"id"`
	Loads   string `json:"loads"`
	Hides   string `json:"hides"`
}

func pathsCommand(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "paths",
		GroupID: groupInspect,
		Short:   "Show the roots in search order, and what shadows what",
		Example: `  skillvisa paths
  skillvisa paths --harness skillware --all`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			machine, err := a.machine()
			if err != nil {
				return err
			}
			skills, err := a.collect(cmd.Context(), nil)
			if err != nil {
				return err
			}
			roots, _ := machine.SurveyedRoots()
			paths := describePaths(roots, a.withoutUnsearched(skills))
			return a.show(paths, func(p *terminal.Printer) { paths.print(p, all) })
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "also show roots that do not exist")
	return cmd
}

func describePaths(roots []*harness.Root, skills []*facts.Skill) *searchPaths {
	paths := &searchPaths{}
	for _, root := range roots {
		searched := searchedRoot{Root: root}
		for _, skill := range skills {
			if workdir.Within(skill.Path, root.Real) || skill.Root.Path == root.Real {
				searched.Skills++
			}
		}
		paths.Roots = append(paths.Roots, searched)
	}
	for _, skill := range skills {
		for _, hidden := range skill.Shadowing.Shadows {
			paths.Shadowing = append(paths.Shadowing, shadow{hidden.Harness, hidden.ID, skill.Path, hidden.Path})
		}
	}
	return paths
}

func (paths *searchPaths) print(p *terminal.Printer, all bool) {
	var rows [][]string
	for _, root := range paths.Roots {
		count, source := strconv.Itoa(root.Skills), root.Source
		if !root.Exists {
			count = "absent"
		}
		if root.Note != "" {
			source += " (" + root.Note + ")"
		}
		rows = append(rows, []string{cmp.Or(root.Harness, "(configured)"), root.Tier, count, p.Path(root.Path), source})
	}
	present := slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return !all && row[2] == "absent" })
	p.Table([]string{"HARNESS", "TIER", "SKILLS", "ROOT", "SOURCE"}, present)
	if absent := len(rows) - len(present); absent > 0 {
		p.Line("")
		p.Line("%d more are searched but do not exist; --all shows them.", absent)
	}
	if len(paths.Shadowing) == 0 {
		return
	}
	rows = nil
	for _, s := range paths.Shadowing {
		rows = append(rows, []string{s.Harness, s.ID, p.Path(s.Loads), p.Path(s.Hides)})
	}
	p.Line("")
	p.Table([]string{"HARNESS", "ID", "LOADS", "AND SHADOWS"}, rows)
}
