package main

import (
	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/internal/repo"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
	"github.com/skillvisa/skillvisa/internal/repo/render"
	"github.com/skillvisa/skillvisa/policy"
)

func repoCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "repo",
		GroupID: groupEnforce,
		Short:   "Resolve, pin and verify the commands that a repository defines",
		Long: `Resolve, pin and verify the commands that a repository defines.

The capabilities are deps.install, build, lint, typecheck, test.unit and test.all.
Only "repo verify" and "repo check --verify" run anything.`,
		Example: `  skillvisa repo inspect
  skillvisa repo init
  skillvisa repo resolve test.all
  skillvisa repo verify test.all`,
	}
	for _, command := range []func(*app) *cobra.Command{
		repoInspectCommand, repoComponentsCommand, repoInitCommand, repoRefreshCommand, repoOverrideCommand,
		repoResolveCommand, repoExplainCommand, repoProfileCommand, repoExportCommand, repoCheckCommand, repoVerifyCommand,
	} {
		cmd.AddCommand(command(a))
	}
	return cmd
}

// repository reads the repository at the working folder, and names the files that could not be read.
func (a *app) repository() (*repo.Repository, error) {
	r, err := repo.Open(a.where.Project, a.where.Dir)
	if err != nil {
		return nil, err
	}
	for _, problem := range r.Survey.Problems {
		a.notice(repo.DescribeProblem(problem))
	}
	return r, nil
}

// gatedRepository also opens the gate that will judge the repository's commands.
func (a *app) gatedRepository() (*repo.Repository, *policy.Gate, error) {
	gate, err := a.gate()
	if err != nil {
		return nil, nil, err
	}
	r, err := a.repository()
	return r, gate, err
}

func addRepoQueryFlags(cmd *cobra.Command, query *repo.Query) {
	cmd.Flags().StringVar(&query.Component, "component", "", "the component's `FOLDER` from the repository's root, or its package name")
	cmd.Flags().StringVar(&query.Environment, "environment", "", "take only commands of the environment `NAME`: local or ci")
}

// repoShowSurvey shows part of a survey. There is no answer if files that matter could not be read.
func (a *app) repoShowSurvey(part func(*discover.Survey) any, forPeople func(*terminal.Printer, *discover.Survey)) error {
	r, err := a.repository()
	if err != nil {
		return err
	}
	if err := a.show(part(r.Survey), func(p *terminal.Printer) { forPeople(p, r.Survey) }); err != nil {
		return err
	}
	if len(r.Unreadable()) > 0 {
		return exit(exitNoAnswer, nil)
	}
	return nil
}

func repoInspectCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "inspect",
		Short: "List every command that the repository's files define",
		Long: `List every command that package.json, go.mod, pyproject.toml, Cargo.toml, Makefiles and GitHub
workflows define, with its evidence, and the workflow steps that are not convertible. Nothing is run.`,
		Example: "  skillvisa repo inspect\n  skillvisa repo inspect --format json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.repoShowSurvey(func(survey *discover.Survey) any { return survey }, render.Survey)
		},
	}
}

func repoComponentsCommand(a *app) *cobra.Command {
	type listing struct {
		Components []*discover.Component `json:"components"`
		Problems   []facts.Problem       `json:"problems"`
	}
	return &cobra.Command{
		Use:     "components",
		Short:   "List the repository's packages, modules and workspaces",
		Example: "  skillvisa repo components",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.repoShowSurvey(func(survey *discover.Survey) any { return &listing{survey.Components, survey.Problems} }, render.Components)
		},
	}
}
