package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/manage/install"
	"github.com/skillvisa/skillvisa/internal/manage/install/swap"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy"
)

type removeReport struct {
	Schema  string         `json:"schema"`
	Removed []removedSkill `json:"removed"`
}

type removedSkill struct {
	ID   string `json:"id"`
	Path string `json:"path"`
}

func removeCommand(a *app) *cobra.Command {
	var targets install.Targets
	var force, revoked, restore, list bool
	cmd := &cobra.Command{
		Use:     "remove SKILL...",
		GroupID: groupTrust,
		Short:   "Delete installed skills and their receipts",
		Long: `Delete installed skills, given by id or path, and their receipts. An id is sought in the user's roots,
and then in the project's. If a harness still loads the skill, the rest is named and the exit code is 1.
Approvals stay; see approve --withdraw.

With --revoked, move all that is revoked on this machine into a quarantine, from which --restore puts it back.
What git tracks is named and left alone, and the exit code is then 1.`,
		Example: `  skillvisa remove lint
  skillvisa remove lint --harness claude --project
  skillvisa remove --revoked
  skillvisa remove --restore lint`,
		Args: func(cmd *cobra.Command, args []string) error {
			if revoked || list {
				return cobra.NoArgs(cmd, args)
			}
			return cobra.MinimumNArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := a.checkFormats(); err != nil {
				return err
			}
			switch q, err := a.quarantine(); {
			case !revoked && !restore && !list:
			case err != nil:
				return err
			case revoked:
				return a.removeRevoked(cmd.Context(), q)
			case restore:
				return a.restore(q, args)
			default:
				entries, err := q.List()
				return errors.Join(a.showQuarantine(&quarantineReport{Entries: entries}, "%d in quarantine."), err)
			}
			targets.Harness = a.options.Harness
			if targets.Machine, err = a.machine(); err != nil {
				return err
			}
			removal, err := install.NewRemoval(cmd.Context(), targets, args, force)
			if _, ok := errors.AsType[*swap.Conflict](err); ok {
				return exit(exitDenied, err)
			} else if err != nil {
				return err
			}
			report := &removeReport{Schema: "skillvisa.remove/v1"}
			for _, c := range removal.Copies {
				if err = swap.Remove(cmd.Context(), c.Root, c.ID, force); err != nil {
					break
				}
				report.Removed = append(report.Removed, removedSkill{c.ID, c.Path()})
				if err = policy.RecordChange(a.options, "remove", &facts.Skill{ID: c.ID, Path: c.Path()}, "deleted"); err != nil {
					break
				}
			}
			err = errors.Join(err, a.show(report, func(p *terminal.Printer) {
				for _, skill := range report.Removed {
					p.Line("removed  %s  %s", skill.ID, p.Path(skill.Path))
				}
			}))
			if err != nil {
				return err
			}
			after, err := a.machine()
			if err != nil {
				return err
			}
			if rest := removal.Rest(after); len(rest) > 0 {
				return exit(exitDenied, fmt.Errorf("%s; remove that by its path if it is to go too", strings.Join(rest, "; ")))
			}
			return nil
		},
	}
	addTargetFlags(cmd, &targets)
	cmd.Flags().BoolVar(&force, "force", false, "delete local edits, or a skill that has no receipt")
	cmd.Flags().BoolVar(&revoked, "revoked", false, "move every revoked skill and plugin into quarantine")
	cmd.Flags().BoolVar(&restore, "restore", false, "put the given entries or ids back from quarantine")
	cmd.Flags().BoolVar(&list, "list", false, "list what is in quarantine")
	for _, other := range []string{"force", "project", "to"} {
		cmd.MarkFlagsMutuallyExclusive("revoked", "restore", "list", other)
	}
	return cmd
}
