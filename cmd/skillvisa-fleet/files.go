package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/fleet/store"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/report/format"
)

func importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import FILE|DIR...", Short: "Load saved audits", Args: cobra.MinimumNArgs(1),
		RunE: creating(func(cmd *cobra.Command, db *store.Store, paths []string) error {
			files, failures := report.Files(paths)
			total := 0
			for _, file := range files {
				audits, err := db.Import(cmd.Context(), file)
				if total += audits; err != nil {
					failures = append(failures, report.Failure{File: file, Message: err.Error()})
				}
			}
			fmt.Fprintln(cmd.OutOrStdout(), "Imported", prose.Count(total, "audit"))
			return leftOut(cmd, failures)
		}),
	}
}

func leftOut(cmd *cobra.Command, failures []report.Failure) error {
	for _, failure := range failures {
		cmd.PrintErrln("skillvisa-fleet:", escape.Line(failure.File+": "+failure.Message))
	}
	if len(failures) > 0 {
		return errors.New("what is named above was left out")
	}
	return nil
}

// staleFlag returns what applies --stale-after.
func staleFlag(cmd *cobra.Command) func(*store.Store) error {
	const day = 24 * time.Hour
	days := cmd.Flags().Uint16("stale-after", uint16(report.DefaultStaleAfter/day), "count a host as silent once its newest audit is older than `DAYS`")
	return func(db *store.Store) error {
		if db.StaleAfter = time.Duration(*days) * day; *days == 0 {
			return errors.New("--stale-after must be at least 1 day")
		}
		return nil
	}
}

func exportCommand() *cobra.Command {
	var from, to, name string
	names := strings.Join(format.Names(false)[1:], ", ")
	cmd := &cobra.Command{
		Use: "export", Short: "Print a report of the present, or of a period", Args: cobra.NoArgs,
		Example: "  skillvisa-fleet export --db fleet.db --from 2026-10-01 --to 2026-12-31 --format html > q4.html",
	}
	setStale := staleFlag(cmd)
	cmd.RunE = existing(func(cmd *cobra.Command, db *store.Store, _ []string) error {
		chosen, known := format.Named(name)
		if !known {
			return errors.New("--format must be one of " + names)
		}
		if err := setStale(db); err != nil {
			return err
		}
		inventory, err := db.Inventory(cmd.Context(), from, to)
		if err != nil {
			return err
		}
		return errors.Join(chosen.Write(cmd.OutOrStdout(), inventory), leftOut(cmd, inventory.Unreadable))
	})
	cmd.Flags().StringVar(&from, "from", "", "cover the period that starts on `DATE`")
	cmd.Flags().StringVar(&to, "to", "", "end the period with `DATE` (default: today)")
	cmd.Flags().StringVar(&name, "format", "json", "write `FORMAT`: "+names)
	return cmd
}
