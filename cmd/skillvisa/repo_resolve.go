package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/internal/repo"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
	"github.com/skillvisa/skillvisa/internal/repo/render"
)

// repoResolving completes a command that resolves the capability in its argument, and shows the result.
func (a *app) repoResolving(forPeople func(*terminal.Printer, *repo.Resolution), cmd *cobra.Command) *cobra.Command {
	var query repo.Query
	addRepoQueryFlags(cmd, &query)
	cmd.Args, cmd.ValidArgs = cobra.ExactArgs(1), discover.Capabilities()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, gate, err := a.gatedRepository()
		if err != nil {
			return err
		}
		query.Capability = args[0]
		resolution, err := r.Resolve(cmd.Context(), gate.Decide, query)
		if err != nil {
			return err
		}
		err = a.show(resolution, func(p *terminal.Printer) { forPeople(p, resolution) })
		if err == nil && resolution.Status != repo.Resolved {
			return exit(exitNoAnswer, nil)
		}
		return cmp.Or(err, deniedIf(!resolution.Usable()))
	}
	return cmd
}

func repoResolveCommand(a *app) *cobra.Command {
	forPeople := func(p *terminal.Printer, resolution *repo.Resolution) {
		render.Choice(p, a.printer(a.stderr), resolution)
	}
	return a.repoResolving(forPeople, &cobra.Command{
		Use:   "resolve CAPABILITY",
		Short: "Print the command for a capability",
		Long: `Print the command for a capability, with its folder and the reason on standard error.
Exits 1 if policy denies the command, and 2 if the capability is ambiguous or missing.`,
		Example: "  skillvisa repo resolve test.all\n  skillvisa repo resolve build --component apps/web --format json",
	})
}

func repoExplainCommand(a *app) *cobra.Command {
	return a.repoResolving(render.Explanation, &cobra.Command{
		Use:     "explain CAPABILITY",
		Short:   "Show why a command was chosen, with its evidence and the alternatives",
		Example: "  skillvisa repo explain test.all\n  skillvisa repo explain lint --environment ci",
	})
}

func repoProfileCommand(a *app) *cobra.Command {
	var within repo.Query
	cmd := &cobra.Command{
		Use:   "profile SKILL",
		Short: "Say whether the capabilities that a skill requires resolve here",
		Long: `Say whether the capabilities that a skill lists under metadata.requires-commands resolve here,
to commands that policy allows. Exits 1 if any does not. The skill itself is judged by "skillvisa check".`,
		Example: "  skillvisa repo profile run-tests\n  skillvisa repo profile ./skills/release --component apps/web",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, gate, err := a.gatedRepository()
			if err != nil {
				return err
			}
			skills, err := gate.Auditor().Resolve(cmd.Context(), args[0])
			if err != nil {
				return withSearchHint(err)
			}
			if len(skills) != 1 {
				return fmt.Errorf("%d folders answer to %s; name one by its path", len(skills), args[0])
			}
			profile, err := r.Profile(cmd.Context(), gate.Decide, skills[0], within)
			if err != nil {
				return err
			}
			err = a.show(profile, func(p *terminal.Printer) { render.Profile(p, profile) })
			return cmp.Or(err, deniedIf(!profile.Satisfied))
		},
	}
	addRepoQueryFlags(cmd, &within)
	return cmd
}

func repoExportCommand(a *app) *cobra.Command {
	var within repo.Query
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Write the resolved commands for agents, as Markdown or JSON",
		Long:    "Write the resolved commands for agents. One that is ambiguous, or that policy denies, is listed without its command.",
		Example: "  skillvisa repo export --output docs/commands.md\n  skillvisa repo export --format json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			targets, err := a.targets("markdown", "json")
			if err != nil {
				return err
			}
			r, gate, err := a.gatedRepository()
			if err != nil {
				return err
			}
			if len(r.Unreadable()) > 0 {
				return errors.New("nothing was exported, as those files cannot be read")
			}
			resolutions, err := r.ResolveAll(cmd.Context(), gate.Decide, within)
			if err != nil {
				return err
			}
			export := render.NewExport(resolutions)
			return a.writeAll(targets, func(w io.Writer, format string) error {
				if format == "json" {
					return writeJSON(w, export)
				}
				export.Markdown(w)
				return nil
			})
		},
	}
	addRepoQueryFlags(cmd, &within)
	return cmd
}
