package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/manage/install"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

type installFlags struct {
	install.Options
	note    reviewFlags
	ref     string
	approve bool
}

type installReport struct {
	Schema  string          `json:"schema"`
	Results []*install.Step `json:"results"`
}

func installCommand(a *app) *cobra.Command {
	var f installFlags
	cmd := &cobra.Command{
		Use:     "install SOURCE [ID...]",
		GroupID: groupTrust,
		Short:   "Judge skills, and install exactly the judged bytes with a receipt",
		Long: `Install a skill, the skills of a pack, or those of a git repository (URL#REF, recorded as a commit).

Each is judged at its source's tier, and against what it would shadow where it is going. If any is
refused, none is installed. Without --harness or --to, skills go to every harness that is detected.`,
		Example: `  skillvisa install ./vendor/kit lint --approve --reason "Read in full"
  skillvisa install https://example.com/acme/kit.git#v2 --harness claude --project
  skillvisa install ./lint --to /opt/skills`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !f.approve && (f.note != reviewFlags{}) {
				return usageError(cmd, errors.New("--reason and --by describe a review; add --approve"))
			}
			// An interrupt then still deletes what git fetched.
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return linkRefusal(a.install(ctx, &f, args[0], args[1:]))
		},
	}
	addTargetFlags(cmd, &f.Targets)
	f.note.add(cmd)
	cmd.Flags().StringVar(&f.ref, "ref", "", "take the git branch, tag or commit `REF`")
	cmd.Flags().BoolVar(&f.approve, "approve", false, "record that you have reviewed the skills; needs --reason")
	cmd.Flags().BoolVar(&f.Force, "force", false, "overwrite local edits, or a skill from another source; this never overrides a denial or a lock")
	return cmd
}

func addTargetFlags(cmd *cobra.Command, targets *install.Targets) {
	cmd.Flags().BoolVar(&targets.Project, "project", false, "use the project's roots, not the user's")
	cmd.Flags().StringVar(&targets.To, "to", "", "use the folder `DIR`, not a harness's root")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if targets.Project && targets.To != "" {
			return usageError(cmd, errors.New("--project and --to both choose the folder; give one"))
		}
		return nil
	}
}

func (a *app) install(ctx context.Context, f *installFlags, text string, ids []string) (err error) {
	if err := a.checkFormats(); err != nil {
		return err
	}
	// Harnesses read each other's roots, so all of them count for shadowing.
	f.Targets.Harness, a.options.Harness = a.options.Harness, ""
	if f.Targets.Machine, err = a.machine(); err != nil {
		return err
	}
	gate, err := a.gate()
	if err != nil {
		return err
	}
	if f.approve {
		if f.Reviewer, err = a.reviewer(gate, f.note); err != nil {
			return err
		}
	}
	source, err := install.Open(ctx, a.where, text, f.ref)
	if err != nil {
		return err
	}
	defer source.Close()
	skills, err := source.Skills(ctx, gate.Auditor(), ids)
	if err != nil {
		return err
	}
	plan, err := install.NewPlan(ctx, gate, source, skills, f.Options)
	if err != nil {
		return err
	}
	a.notice(plan.Notices...)
	failure := plan.Apply(ctx)
	err = a.show(&installReport{"skillvisa.install/v1", plan.Steps}, func(p *terminal.Printer) { printInstall(p, plan.Steps) })
	if err = errors.Join(failure, err); err == nil && plan.Refusals() > 0 {
		return exit(exitDenied, fmt.Errorf("nothing was installed (%d of %d refused)", plan.Refusals(), len(plan.Steps)))
	}
	return err
}

func printInstall(p *terminal.Printer, steps []*install.Step) {
	var rows [][]string
	for _, step := range steps {
		rows = append(rows, []string{step.Status, step.ID, prose.ShortDigest(step.Skill.Digest), p.Path(step.Path)})
	}
	p.Table([]string{"STATUS", "SKILL", "DIGEST", "PATH"}, rows)
	if steps[0].Commit != "" {
		p.Line("From commit %s.", steps[0].Commit)
	}
	for i, step := range steps {
		repeated := i > 0 && steps[i-1].ID == step.ID && slices.Equal(steps[i-1].Decision.Findings, step.Decision.Findings)
		if len(step.Decision.Findings) > 0 && !repeated {
			p.Line("")
			p.Result(&step.Result)
		}
	}
}
