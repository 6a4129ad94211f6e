package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/internal/repo"
	"github.com/skillvisa/skillvisa/internal/repo/render"
)

// repoEditLock applies an edit to the lock, and shows what came of it.
func (a *app) repoEditLock(edit func(*repo.Repository) ([]*repo.Entry, error)) error {
	if err := a.checkFormats(); err != nil {
		return err
	}
	r, err := a.repository()
	if err != nil {
		return err
	}
	changed, err := edit(r)
	if err != nil {
		return err
	}
	summary, err := r.Summarise(changed)
	if err != nil {
		return err
	}
	return a.show(summary, func(p *terminal.Printer) { render.Summary(p, summary) })
}

func repoInitCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Pin the repository's commands in " + repo.LockFile,
		Example: "  skillvisa repo init && git add " + repo.LockFile,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.repoEditLock(func(r *repo.Repository) ([]*repo.Entry, error) { return nil, r.Init() })
		},
	}
}

func repoRefreshCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "refresh",
		Short:   "Pin the commands as they are now, keeping the overrides",
		Example: "  skillvisa repo refresh && git diff " + repo.LockFile,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.repoEditLock((*repo.Repository).Refresh) },
	}
}

func repoOverrideCommand(a *app) *cobra.Command {
	var choice repo.Choice
	var remove bool
	cmd := &cobra.Command{
		Use:   "override CAPABILITY -- PROGRAM [ARG...]",
		Short: "Record the team's command for a capability",
		Long: `Record the team's command for a capability in the lock. It is an argument vector, which no shell reads.
An override settles the choice and grants nothing: policy judges it like any other command.`,
		Example: `  skillvisa repo override test.all --reason "Needs the race detector" -- go test -race ./...
  skillvisa repo override lint --component apps/web -- pnpm run lint:strict
  skillvisa repo override test.all --remove`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			choice.Capability, choice.Words = args[0], args[1:]
			if remove && len(choice.Words) > 0 {
				return errors.New("--remove takes no command")
			}
			return a.repoEditLock(func(r *repo.Repository) ([]*repo.Entry, error) {
				if remove {
					return nil, r.RemoveOverride(choice.Query)
				}
				command, err := r.Override(choice)
				return []*repo.Entry{{Command: command, Changes: []string{"recorded as an override"}}}, err
			})
		},
	}
	addRepoQueryFlags(cmd, &choice.Query)
	flags := cmd.Flags()
	flags.Lookup("environment").Usage = "the environment `NAME` that the command is for: local (default) or ci"
	flags.StringVar(&choice.Dir, "working-directory", "", "run it in `FOLDER`, from the repository's root (default: the component's)")
	flags.StringVar(&choice.Reason, "reason", "", "record `TEXT` as the reason")
	flags.BoolVar(&choice.ReadOnly, "read-only", false, "declare that it does not write to the repository")
	flags.StringSliceVar(&choice.Net, "net", nil, "declare that it reaches `HOST`, or * for any (repeats)")
	flags.StringSliceVar(&choice.Env, "env", nil, "declare that it wants the variable `NAME` (repeats)")
	flags.BoolVar(&remove, "remove", false, "remove the override")
	return cmd
}
