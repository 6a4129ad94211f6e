package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/lock"
)

func lockCommand(a *app) *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:     "lock [DIR]",
		GroupID: groupTrust,
		Short:   "Pin the skills of a pack in skills.lock.json",
		Long: `Write DIR/skills.lock.json for the skills in DIR/skills, or in DIR if there is no such folder.
The file is the one that skillbelt writes. A lock proves that a skill is intact, not that it was reviewed.`,
		Example: `  skillvisa lock .
  skillvisa lock . --check    exit 1 if the lock is stale`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := a.checkFormats(); err != nil {
				return err
			}
			dir := append(args, ".")[0]
			fresh, err := pack.NewLock(a.where.Abs(dir))
			if err != nil {
				return linkRefusal(err)
			}
			if !check {
				if err := lock.WriteLock(fresh.Path, fresh.Digests); err != nil {
					return err
				}
			}
			report := fresh.Report(!check)
			if err := a.show(report, func(p *terminal.Printer) { printLock(p, report, len(fresh.Digests)) }); err != nil {
				return err
			}
			if report.Stale {
				return exit(exitDenied, fmt.Errorf("%s is stale or missing; if the changes are meant, run: skillvisa lock %s",
					a.where.Short(fresh.Path), escape.ShellWord(dir)))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail if the lock is stale")
	return cmd
}

// linkRefusal makes a link a denial, as it is everywhere else.
func linkRefusal(err error) error {
	if errors.Is(err, pack.ErrLink) {
		return exit(exitDenied, err)
	}
	return err
}

func printLock(p *terminal.Printer, r *pack.LockReport, count int) {
	var rows [][]string
	for _, skill := range r.Skills {
		if skill.Status != "ok" {
			rows = append(rows, []string{skill.Status, skill.ID, prose.ShortDigest(skill.Digest)})
		}
	}
	if len(rows) > 0 {
		p.Table([]string{"STATUS", "SKILL", "DIGEST"}, rows)
	}
	switch {
	case r.Changed:
		p.Line("%s now pins %s.", p.Path(r.File), prose.Count(count, "skill"))
	case !r.Stale:
		p.Line("%s is up to date: it pins %s.", p.Path(r.File), prose.Count(count, "skill"))
	}
}
