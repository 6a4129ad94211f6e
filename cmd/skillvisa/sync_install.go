package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/enforce/hookinstall"
	"github.com/skillvisa/skillvisa/internal/fleet/schedule"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

const managedScheduleHelp = "for every user, with a system job that pulls the organisation's bundle"

func syncInstallCommand(a *app) *cobra.Command {
	var wanted schedule.Schedule
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Have systemd, launchd or the Task Scheduler run sync",
		Example: `  skillvisa sync install
  sudo skillvisa sync install --managed --every 30m`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			plan, err := a.planSchedule(&wanted)
			if err == nil && wanted.Managed {
				err = schedule.CheckBinary(wanted.Binary)
			}
			if err != nil {
				return err
			}
			if dryRun {
				return a.show(plan, func(p *terminal.Printer) { printSchedule(p, plan) })
			}
			replaces := plan.Installed()
			if err := plan.Write(); err != nil {
				return needsAdministrator(err, wanted.Managed)
			}
			if replaces {
				// The earlier job may not be running.
				_ = schedule.Run(cmd.Context(), plan.Stop)
			}
			failure := schedule.Run(cmd.Context(), plan.Start)
			if failure != nil && !plan.FilesSuffice {
				return errors.Join(failure, plan.Remove())
			}
			return a.show(plan, func(p *terminal.Printer) {
				for _, file := range plan.Files {
					p.Line("wrote %s", p.Path(file.Path))
				}
				switch {
				case failure != nil:
					p.Line("The job is NOT running: %v", failure)
					p.Line("If this machine has that scheduler, the job starts at the next login or boot.")
				case wanted.Managed && plan.FilesSuffice:
					p.Line("The organisation's bundle is pulled about every %s, and each user's sync starts at their next login.", wanted.Every)
				default:
					p.Line("sync runs about every %s.", wanted.Every)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&wanted.Managed, "managed", false, "install "+managedScheduleHelp)
	cmd.Flags().DurationVar(&wanted.Every, "every", time.Hour, "run after each `INTERVAL`, and up to a quarter of it later")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the files and commands, and change nothing")
	return cmd
}

func syncUninstallCommand(a *app) *cobra.Command {
	wanted := schedule.Schedule{Every: time.Hour}
	cmd := &cobra.Command{
		Use:     "uninstall",
		Short:   "Stop the scheduled sync and remove its files",
		Example: "  skillvisa sync uninstall",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			plan, err := a.planSchedule(&wanted)
			if err != nil {
				return err
			}
			if !plan.Installed() {
				return a.show(&schedule.Plan{}, func(p *terminal.Printer) { p.Line("No such job is installed.") })
			}
			if err := schedule.Run(cmd.Context(), plan.Stop); err != nil && !plan.FilesSuffice {
				return err
			} else if err != nil {
				a.notice(fmt.Sprintf("if the job was running, it goes on until the next login or boot: %v", err))
			}
			if err := plan.Remove(); err != nil {
				return needsAdministrator(err, wanted.Managed)
			}
			return a.show(plan, func(p *terminal.Printer) {
				for _, file := range plan.Files {
					p.Line("removed %s", p.Path(file.Path))
				}
			})
		},
	}
	cmd.Flags().BoolVar(&wanted.Managed, "managed", false, "remove what was installed "+managedScheduleHelp)
	return cmd
}

// planSchedule gives the job this command's layers and, for one user, the variables that say where their files are.
func (a *app) planSchedule(wanted *schedule.Schedule) (*schedule.Plan, error) {
	// The user's layer is added below, as a hook gets it together with a flag that sync does not have.
	layers := a.options
	layers.UserLayer = ""
	command, err := hookinstall.NewCommand(hookinstall.Target{Where: a.where, Harness: harness.Named("")}, layers, "", "")
	if err := cmp.Or(err, a.checkFormats(), a.refuseProjectsLayer()); err != nil {
		return nil, err
	}
	wanted.Where, wanted.OS, wanted.Binary, wanted.Flags = a.where, runtime.GOOS, command.Binary, command.Flags
	if a.options.UserLayer != "" {
		wanted.Flags = append(wanted.Flags, hookinstall.UserLayerFlag, a.userLayer())
	}
	for _, name := range harness.Variables("PATH", "XDG_CONFIG_HOME", "XDG_STATE_HOME") {
		if value := os.Getenv(name); value != "" && !wanted.Managed {
			wanted.Env = append(wanted.Env, name+"="+value)
		}
	}
	return wanted.Plan()
}

func needsAdministrator(err error, managed bool) error {
	if managed && errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; --managed needs an administrator's rights", err)
	}
	return err
}

func printSchedule(p *terminal.Printer, plan *schedule.Plan) {
	for _, file := range plan.Files {
		if file.Link != "" {
			p.Line("would link %s to %s", p.Path(file.Path), file.Link)
			continue
		}
		p.Line("would write %s:", p.Path(file.Path))
		for line := range strings.Lines(file.Content) {
			p.Line("%s", strings.TrimRight("  "+line, " \n"))
		}
	}
	for _, argv := range plan.Start {
		p.Line("would run %s", strings.Join(argv, " "))
	}
}
