package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/python"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/internal/enforce/hookinstall"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

// hookChange holds the flags that hook install and hook uninstall share.
type hookChange struct {
	*app
	project, managed, dryRun bool
	environment              string
}

// hookOutcome is what both commands print as JSON.
type hookOutcome struct {
	Harness string            `json:"harness"`
	Scope   hookinstall.Scope `json:"scope"`
	Target  string            `json:"target"`
	// Files lists those that change, and is empty if there is nothing to do.
	Files   []string       `json:"files"`
	DryRun  bool           `json:"dry_run"`
	Refused []refusedSkill `json:"refused"`
}

func hookInstallCommand(a *app) *cobra.Command {
	change := &hookChange{app: a}
	return change.command(&cobra.Command{
		Use:   "install HARNESS",
		Short: "Add the hook to a harness's settings",
		Long: `Show which of the present skills would be refused, and add the hook to a harness's settings.
Nothing else in the settings changes. --config, --policy and --root become part of the hook.

HARNESS is one of ` + strings.Join(hook.Harnesses(), ", ") + ".",
		Example: `  skillvisa hook install claude --dry-run
  skillvisa hook install gemini --project
  sudo skillvisa hook install claude --managed
  skillvisa hook install skillware --env .venv`,
		RunE: func(cmd *cobra.Command, args []string) error { return change.install(cmd.Context(), args[0]) },
	})
}

func hookUninstallCommand(a *app) *cobra.Command {
	change := &hookChange{app: a}
	return change.command(&cobra.Command{
		Use:   "uninstall HARNESS",
		Short: "Take the hook out of a harness's settings",
		Example: `  skillvisa hook uninstall claude
  skillvisa hook uninstall skillware --env .venv`,
		RunE: func(_ *cobra.Command, args []string) error { return change.uninstall(args[0]) },
	})
}

func (c *hookChange) command(cmd *cobra.Command) *cobra.Command {
	flags := cmd.Flags()
	flags.BoolVar(&c.project, "project", false, "use the project's settings, not the user's")
	flags.BoolVar(&c.managed, "managed", false, "use the administrator's settings, which hold for every user")
	flags.BoolVar(&c.dryRun, "dry-run", false, "show the change and write nothing")
	flags.StringVar(&c.environment, "env", "", "for skillware, the Python environment at `PATH` (default: the active one)")
	cmd.MarkFlagsMutuallyExclusive("project", "managed")
	cmd.ValidArgs = hook.Harnesses()
	cmd.Args = cobra.MatchAll(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) error {
		switch name := args[0]; {
		case !slices.Contains(hook.Harnesses(), name):
			return fmt.Errorf("there is no hook for %q; choose one of %s", name, strings.Join(hook.Harnesses(), ", "))
		case name == harness.Skillware && c.project:
			return errors.New("the Skillware guard belongs to a Python environment; name it with --env, not --project")
		case name != harness.Skillware && c.environment != "":
			return errors.New("--env is only for skillware")
		}
		return nil
	})
	return cmd
}

func (c *hookChange) scope() hookinstall.Scope {
	switch {
	case c.managed:
		return hookinstall.Managed
	case c.project:
		return hookinstall.Project
	}
	return hookinstall.User
}

func (a *app) hookPlaces() hookinstall.Places {
	return hookinstall.Places{Home: a.where.Home, Project: a.where.Project, Getenv: os.Getenv, System: workdir.SystemFolder}
}

func (c *hookChange) install(ctx context.Context, name string) error {
	command, err := c.hookLine(name)
	if err != nil {
		return err
	}
	plan, err := c.planInstall(command)
	if err != nil {
		return err
	}
	c.options.Harness = name
	gate, err := c.gate()
	if err != nil {
		return fmt.Errorf("%w\nThe hook would refuse every skill, so it was not installed", err)
	}
	preview, err := c.previewRefusals(ctx, gate)
	if err != nil {
		return err
	}
	outcome := c.outcome(name, plan)
	outcome.Refused = slices.Concat(preview.unsearched, preview.refused)
	if err := c.show(outcome, func(p *terminal.Printer) { preview.print(p); c.printDiff(p, plan) }); err != nil {
		return err
	}
	if err := c.apply(plan, "The hook is already in %s.", "Installed the hook in %s. Prove it with: skillvisa doctor"); err != nil {
		return err
	}
	c.notice(c.installNotes(command, plan)...)
	return nil
}

func (c *hookChange) planInstall(command hookinstall.Command) (*hookinstall.Plan, error) {
	if command.Harness != harness.Skillware {
		return hookinstall.Install(c.hookPlaces(), c.scope(), command)
	}
	site, err := c.sitePackages()
	if err != nil {
		return nil, err
	}
	// The preview must find the bundled skills of that environment, whichever one is active.
	if err := os.Setenv("PYTHONPATH", strings.Join(python.SitePath(site), string(os.PathListSeparator))); err != nil {
		return nil, err
	}
	return hookinstall.InstallGuard(site, command)
}

func (c *hookChange) uninstall(name string) error {
	var plan *hookinstall.Plan
	command, err := c.hookLine(name)
	if err == nil && name == harness.Skillware {
		var site string
		if site, err = c.sitePackages(); err == nil {
			plan, err = hookinstall.UninstallGuard(site)
		}
	} else if err == nil {
		plan, err = hookinstall.Uninstall(c.hookPlaces(), c.scope(), command)
	}
	if err != nil {
		return err
	}
	if err := c.show(c.outcome(name, plan), func(p *terminal.Printer) { c.printDiff(p, plan) }); err != nil {
		return err
	}
	return c.apply(plan, "There is no hook in %s.", "Removed the hook from %s.")
}

func (c *hookChange) sitePackages() (string, error) {
	environment := cmp.Or(c.environment, os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"))
	if environment == "" {
		return "", errors.New("no Python environment is active; name one with --env, as in --env .venv")
	}
	return hookinstall.SitePackages(c.where.Abs(environment))
}

// hookLine is the command that the harness will run. Every path in it is absolute.
func (c *hookChange) hookLine(name string) (hookinstall.Command, error) {
	binary, err := ownBinary()
	command := hookinstall.Command{Binary: binary, Harness: name}
	add := func(flag, value string) { command.Flags = append(command.Flags, flag, value) }
	// A managed hook serves every user, each with a layer of their own.
	if layer := c.userLayer(); layer != "" && (!c.managed || c.options.UserLayer != "") {
		add(hookinstall.UserLayerFlag, layer)
	}
	for _, dir := range c.options.Configs {
		add("--config", c.where.Abs(dir))
	}
	for _, dir := range c.options.Policies {
		add("--policy", c.where.Abs(dir))
	}
	for _, root := range c.options.Roots {
		add("--root", root.Tier+"="+c.where.Abs(root.Path))
	}
	return command, err
}

func (c *hookChange) userLayer() string {
	if c.options.UserLayer != "" {
		return c.where.Abs(c.options.UserLayer)
	}
	return config.UserFolder(c.where)
}

// ownBinary prefers the name on PATH, which a package manager keeps pointing at each new release.
func ownBinary() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot tell where this program is: %w", err)
	}
	if onPath, err := exec.LookPath("skillvisa"); err == nil && filepath.IsAbs(onPath) && workdir.Real(onPath) == workdir.Real(binary) {
		return onPath, nil
	}
	return binary, nil
}

func (c *hookChange) outcome(name string, plan *hookinstall.Plan) *hookOutcome {
	outcome := &hookOutcome{Harness: name, Scope: c.scope(), Target: plan.Target, DryRun: c.dryRun}
	for _, change := range plan.Changes {
		outcome.Files = append(outcome.Files, change.Path)
	}
	return outcome
}

func (c *hookChange) printDiff(p *terminal.Printer, plan *hookinstall.Plan) {
	for _, change := range plan.Changes {
		switch {
		case !c.dryRun:
		case change.After == nil:
			p.Line("Would remove %s", change.Path)
		case filepath.Ext(change.Path) == ".py":
			p.Line("Would write %s", change.Path)
		default:
			before, _ := textfile.Decode(change.Before)
			diff := udiff.Unified(change.Path, change.Path, string(textfile.UnixLines(before)), string(textfile.UnixLines(change.After)))
			for line := range strings.Lines(strings.ReplaceAll(diff, "\t", "    ")) {
				p.Line("%s", strings.TrimSuffix(line, "\n"))
			}
		}
	}
}

func (c *hookChange) apply(plan *hookinstall.Plan, needless, done string) error {
	p := c.printer(c.stderr)
	switch {
	case len(plan.Changes) == 0:
		p.Line(needless, p.Path(plan.Target))
	case c.dryRun:
		p.Line("Nothing was written, as this is a dry run.")
	default:
		if err := plan.Apply(); errors.Is(err, fs.ErrPermission) && c.managed {
			return fmt.Errorf("%w; --managed needs an administrator's rights", err)
		} else if err != nil {
			return err
		}
		p.Line(done, p.Path(plan.Target))
	}
	return nil
}

func (c *hookChange) installNotes(command hookinstall.Command, plan *hookinstall.Plan) (notes []string) {
	if plan.Note != "" {
		notes = append(notes, plan.Note)
	}
	if c.project {
		notes = append(notes, "The hook names this machine's paths. If you commit it, it blocks skills for everyone who lacks them.")
	}
	if strings.Contains(command.Binary, "go-build") {
		notes = append(notes, "This binary is a temporary one from go run. Use go install, and install the hook again.")
	}
	for _, warning := range c.hookPlaces().SwitchedOff(command.Harness, c.scope()) {
		notes = append(notes, "The hook is "+warning+".")
	}
	return notes
}
