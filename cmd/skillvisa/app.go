package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// app holds the global flags and the streams, and opens what commands need.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	dir              string
	roots            []string
	formats, outputs []string
	// options are the global flags as the gate takes them.
	options policy.Options
	where   workdir.Place
}

func (a *app) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "directory", "C", "", "work as if started in `DIR`")
	flags.StringArrayVar(&a.options.Configs, "config", nil, "add the layer of configuration in `DIR` (repeats)")
	flags.StringArrayVar(&a.options.Policies, "policy", nil, "add the Rego rules in `DIR` (repeats)")
	flags.StringArrayVar(&a.roots, "root", nil, "add a root of skills, as `TIER=DIR` (repeats)")
	flags.StringVar(&a.options.UserLayer, "user-layer", "", "take the user's layer from `DIR`, whatever the environment says")
	flags.StringVar(&a.options.Harness, "harness", "", "consider only the harness `NAME`: "+strings.Join(harness.Names(), ", "))
	flags.StringArrayVar(&a.options.Evidence, "evidence", nil, "give policy another scanner's findings from the SARIF `FILE` (repeats)")
	flags.StringArrayVar(&a.formats, "format", nil, "write the format `NAME` (repeats, each paired with an --output)")
	flags.StringArrayVar(&a.outputs, "output", nil, "write to `FILE` instead of standard output (repeats)")
	// The flag exists, so this cannot fail.
	_ = root.RegisterFlagCompletionFunc("harness", cobra.FixedCompletions(harness.Names(), cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) start(cmd *cobra.Command, args []string) (err error) {
	for top := cmd; top.HasParent(); top = top.Parent() {
		a.options.Entrance = top.Name()
	}
	a.options.Warn = func(message string) { a.notice(message) }
	if a.dir != "" {
		if err := os.Chdir(a.dir); err != nil {
			return fmt.Errorf("cannot work in %s: %w", a.dir, safefs.Cause(err))
		}
	}
	for _, root := range a.roots {
		tier, path, ok := strings.Cut(root, "=")
		if !ok || path == "" {
			return fmt.Errorf("--root %s lacks a tier or a folder; write it as project=DIR", root)
		}
		a.options.Roots = append(a.options.Roots, audit.Root{Path: path, Tier: tier})
	}
	if a.where, err = workdir.Find(""); err != nil {
		return err
	}
	return cmp.Or(harness.CheckName(a.options.Harness), a.checkOutputs(cmd, args))
}

// gate opens the gate and prints its notices.
func (a *app) gate() (*policy.Gate, error) {
	gate, err := policy.Open(a.options)
	if err != nil {
		return nil, err
	}
	a.notice(gate.Notices()...)
	a.noticeMode(gate.Policy())
	return gate, nil
}

func (a *app) noticeMode(inForce decision.Policy) {
	if inForce.Mode == "observe" {
		a.notice("OBSERVE MODE: policy reports what it would deny, and allows it")
	}
}

func (a *app) configOptions() config.Options {
	return config.Options{Dir: a.options.Dir, Configs: a.options.Configs, Policies: a.options.Policies, UserLayer: a.options.UserLayer, Roots: a.options.Roots}
}

// config reads the layers without compiling their Rego.
func (a *app) config() (*config.Config, error) { return config.Load(a.configOptions()) }

// auditor collects facts for commands that judge nothing.
func (a *app) auditor() (*audit.Auditor, error) {
	c, err := a.config()
	if err != nil {
		return nil, err
	}
	a.notice(c.Notices...)
	options := c.AuditOptions()
	options.Harness, options.Evidence, options.Progress = a.options.Harness, a.options.Evidence, a.options.Progress
	return audit.New(options)
}

// machine lists the roots.
func (a *app) machine() (*harness.Machine, error) {
	c, err := a.config()
	if err != nil {
		return nil, err
	}
	return c.Machine(a.options.Harness)
}

// notice prints remarks that are not results.
func (a *app) notice(notices ...string) {
	for _, notice := range notices {
		fmt.Fprintln(a.stderr, "skillvisa: note:", escape.Line(redact.Text(notice)))
	}
}

func (a *app) printer(w io.Writer) *terminal.Printer { return terminal.New(w, a.where) }

// sayWhereSearched follows a search of every root that found nothing.
func (a *app) sayWhereSearched() error {
	machine, err := a.machine()
	if err != nil {
		return err
	}
	p := a.printer(a.stderr)
	p.Line("skillvisa: no skills found. Name a folder, or add a root with --root TIER=DIR. These were searched:")
	seen := map[string]bool{}
	roots, _ := machine.SurveyedRoots()
	for _, root := range roots {
		if !seen[root.Path] && root.Reached {
			seen[root.Path] = true
			p.Line("  %s", p.Path(root.Path))
		}
	}
	return nil
}
