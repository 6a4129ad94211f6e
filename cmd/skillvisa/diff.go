package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/manage/review"
)

func diffCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "diff SKILL",
		GroupID: groupTrust,
		Short:   "Show what has changed in a skill since it was approved",
		Long: `Show the access that a skill has gained since it was approved, the files that changed, and a unified
diff if the approved text is kept on this machine. A skill that was never approved is compared with its
receipt or lock. Exit 1 if it has changed.`,
		Example: `  skillvisa diff lint
  skillvisa diff ./vendor/kit/skills/lint    a new version, before installing it`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			targets, err := a.targets("table", "json")
			if err != nil {
				return err
			}
			c, err := a.config()
			if err != nil {
				return err
			}
			auditor, err := a.auditor()
			if err != nil {
				return err
			}
			skills, err := auditor.Resolve(cmd.Context(), args[0])
			if err != nil {
				return withSearchHint(err)
			}
			skills = review.Changed(skills)
			if err := sameBytes(args[0], skills); err != nil {
				return err
			}
			diff, err := review.NewDiff(skills[0], c.Approvals, review.UserStore(a.where.Home))
			if err != nil {
				return err
			}
			for _, t := range targets {
				err = errors.Join(err, a.write(t, func(w io.Writer) error {
					if t.format == "json" {
						return writeJSON(w, diff)
					}
					_, err := io.WriteString(w, diff.Text())
					return err
				}))
			}
			if err == nil && diff.Since.Status != pins.Match {
				return exit(exitDenied, nil)
			}
			return err
		},
	}
}
