package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/internal/manage/install/swap"
	"github.com/skillvisa/skillvisa/internal/manage/review"
	"github.com/skillvisa/skillvisa/internal/manage/verify"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

func verifyCommand(a *app) *cobra.Command {
	var source string
	cmd := &cobra.Command{
		Use:     "verify [DIR...]",
		GroupID: groupTrust,
		Short:   "Compare skills with their receipts and locks",
		Long: `Compare each skill in the folders, or in every root, with its receipt or lock. A plugin, named by
its id or its folder, is compared with its signature, or else with its approval.

  ok          as recorded
  modified    differs from its record (exit 1)
  missing     recorded, but gone (exit 1)
  outdated    intact, but its source folder has moved on
  no record   nothing to compare it with

No connection is opened, so a skill from git is outdated only against a clone named by --source.`,
		Example: `  skillvisa verify
  skillvisa verify .claude/skills --source ../kit --format json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := a.config()
			if err != nil {
				return err
			}
			plugins, folders, err := a.pluginsToVerify(cmd.Context(), args)
			if err != nil {
				return err
			}
			dirs, err := a.foldersToVerify(folders)
			if err != nil {
				return err
			}
			var newer []pack.Skill
			if source != "" {
				if newer, err = verify.SourceSkills(a.where.Abs(source)); err != nil {
					return err
				}
			}
			for _, dir := range dirs {
				if err := swap.Recover(cmd.Context(), dir); err != nil {
					a.notice(err.Error())
				}
			}
			report := verify.Folders(pins.New(a.where.Home, os.Getenv("XDG_STATE_HOME"), c.Approvals, harness.UserRoots(a.where)...), dirs, newer)
			for _, plugin := range plugins {
				report.AddPlugin(plugin)
			}
			switch err := a.show(report, func(p *terminal.Printer) { printVerifyReport(p, report) }); {
			case err != nil:
				return err
			case len(report.Errors) > 0:
				return errors.New(strings.Join(report.Errors, "\n"))
			case len(report.Results) == 0 && len(args) > 0 && !slices.ContainsFunc(dirs, verify.HasReceipts):
				return fmt.Errorf("no skill, receipt or lock was found in %s", strings.Join(args, ", "))
			}
			return deniedIf(report.Count(verify.Modified, verify.Missing) > 0)
		},
	}
	cmd.Flags().StringVar(&source, "source", "", "take the skill or pack in `DIR` as the present source")
	return cmd
}

// pluginsToVerify finds the plugins among the arguments, and returns the arguments with each plugin's id turned into its folders.
func (a *app) pluginsToVerify(ctx context.Context, args []string) (plugins []*facts.Skill, folders []string, err error) {
	for _, arg := range args {
		_, statErr := os.Stat(a.where.Abs(arg))
		if statErr == nil {
			if folders = append(folders, arg); !pack.IsPlugin(a.where.Abs(arg)) {
				continue
			}
		}
		auditor, err := a.auditor()
		if err != nil {
			return nil, nil, err
		}
		find, name := auditor.ResolvePlugin, arg
		if statErr == nil {
			find, name = auditor.Resolve, a.where.Abs(arg)
		}
		found, err := find(ctx, name)
		if err != nil && !errors.Is(err, audit.ErrNotFound) {
			return nil, nil, err
		}
		if statErr != nil && len(found) == 0 {
			folders = append(folders, arg)
		}
		for _, plugin := range slices.DeleteFunc(found, func(skill *facts.Skill) bool { return !skill.IsPlugin() }) {
			plugins, folders = append(plugins, plugin), append(folders, plugin.Path)
		}
	}
	return plugins, folders, nil
}

func (a *app) foldersToVerify(args []string) ([]string, error) {
	var dirs []string
	for _, arg := range args {
		dir := a.where.Abs(arg)
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%s is not a folder; name a skill's folder, or one that holds skills", arg)
		}
		dirs = append(dirs, verify.Resolve(dir))
	}
	if len(args) > 0 {
		return dirs, nil
	}
	machine, err := a.machine()
	if err != nil {
		return nil, err
	}
	roots, unsearched := machine.SurveyedRoots()
	if len(unsearched) > 0 {
		return nil, fmt.Errorf("%w. Until then, name the folders to verify", unsearched[0])
	}
	for _, root := range roots {
		if root.Exists && !slices.Contains(dirs, root.Real) {
			dirs = append(dirs, root.Real)
		}
	}
	return dirs, nil
}

func printVerifyReport(p *terminal.Printer, report *verify.Report) {
	var rows [][]string
	for _, result := range report.Results {
		rows = append(rows, []string{result.Status, result.ID, result.Record, p.Path(result.Path)})
	}
	p.Section(rows, "STATUS", "SKILL", "RECORD", "PATH")
	for _, result := range report.Results {
		lines := review.ChangeRows(result.Changes)
		if result.Detail != "" && (len(lines) == 0 || result.LineEndsOnly || result.Status != verify.Modified) {
			lines = append(lines, result.Detail)
		}
		if result.Status == verify.Modified && result.Approved {
			lines = append(lines, "its present bytes are approved")
		}
		if len(lines) > 0 {
			p.Line("%s, against %s:", p.Path(result.Path), p.Path(result.RecordFile))
			for _, line := range lines {
				p.Line("  %s", line)
			}
			p.Line("")
		}
	}
	var counts []string
	for _, status := range []string{verify.OK, verify.Modified, verify.Missing, verify.Outdated, verify.NoRecord} {
		counts = append(counts, fmt.Sprintf("%d %s", report.Count(status), status))
	}
	p.Line("%s: %s", prose.Count(len(report.Results), "skill"), strings.Join(counts, ", "))
}
