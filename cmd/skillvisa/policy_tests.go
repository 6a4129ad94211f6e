package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/engine"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

func policyTestCommand(a *app) *cobra.Command {
	var coverage bool
	cmd := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Run Rego tests with the production settings",
		Long: `Run the Rego tests of a layer or a folder of rules, with the built-ins, type checks and data.config of production.
Without DIR it tests the working folder if that is a layer, and else every layer in force.
It exits 1 if a test fails, and 2 if none ran.`,
		Example: "  skillvisa policy test acme --coverage",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := needFolder(args...); err != nil {
				return err
			}
			options := a.configOptions()
			if len(args) > 0 || len(options.Configs)+len(options.Policies) == 0 && config.IsLayer(".") {
				options = options.OnlyFolder(append(args, ".")[0], a.where)
			}
			c, compiled, err := a.compile(options)
			if err != nil {
				return err
			}
			run, err := compiled.Program().Test(cmd.Context(), c.Layers)
			if err != nil {
				return err
			}
			err = a.show(run, func(p *terminal.Printer) { printTestRun(p, run, coverage) })
			return cmp.Or(err, deniedIf(run.Count("fail")+run.Count("error") > 0))
		},
	}
	cmd.Flags().BoolVar(&coverage, "coverage", false, "show the share of lines that ran, and those that did not")
	return cmd
}

func printTestRun(p *terminal.Printer, run *engine.TestRun, coverage bool) {
	for _, test := range run.Tests {
		if test.Status == "pass" {
			continue
		}
		p.Line("%s %s (%s)", strings.ToUpper(test.Status), test.Name, p.Path(test.Location))
		for line := range strings.Lines(test.Output + test.Error) {
			p.Line("    %s", strings.TrimSuffix(line, "\n"))
		}
	}
	p.Line("%s: %d passed, %d failed, %d skipped", prose.Count(len(run.Tests), "test"), run.Count("pass"), run.Count("fail")+run.Count("error"), run.Count("skip"))
	if coverage {
		p.Line("coverage: %.1f%% of lines", run.Coverage)
		for _, line := range run.Uncovered {
			p.Line("  not covered: %s", p.Path(line))
		}
	}
}
