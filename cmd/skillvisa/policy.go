package main

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/engine"
	"github.com/skillvisa/skillvisa/internal/evaluate/starter"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

func policyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "policy", GroupID: groupGovern, Short: "Write, test, rehearse and ship policy", Example: `  skillvisa policy init acme
  skillvisa policy test acme
  skillvisa policy build acme --sign policy.key --output acme.tar.gz`}
	cmd.AddCommand(
		policyInitCommand(a), policyListCommand(a), policyTestCommand(a), policySchemaCommand(a),
		policyImpactCommand(a), policyBuildCommand(a), policyPullCommand(a),
	)
	return cmd
}

func policyInitCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a working rule, its test and a config.yaml",
		Example: "  skillvisa policy init acme",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			written, err := starter.Write(dir)
			if err != nil {
				return err
			}
			return a.show(written, func(p *terminal.Printer) {
				for _, path := range written {
					p.Line("wrote %s", path)
				}
				p.Line("Test it with: skillvisa policy test %s", escape.ShellWord(dir))
				p.Line("Try it with:  skillvisa --config %s audit", escape.ShellWord(dir))
			})
		},
	}
}

func policyListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "Show each rule, its level, and the layer that set it",
		Long:    "Show each rule, its level, and the layer that set it. A rule at \"deny or warn\" chooses by profile and tier:\nsee skillvisa explain RULE. An unused rule enforces a setting that no layer has made.",
		Example: "  skillvisa policy list --config acme",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			gate, err := a.gate()
			if err != nil {
				return err
			}
			described := gate.Policy()
			return a.show(&described, func(p *terminal.Printer) { p.Policy(&described) })
		},
	}
}

func policySchemaCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of a policy's input",
		Example: "  skillvisa policy schema --output input.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			targets, err := a.targets("json")
			return cmp.Or(err, a.writeAll(targets, func(w io.Writer, _ string) error { return writeJSON(w, engine.Schema()) }))
		},
	}
}

// compile loads policy outside the gate, for commands that admit nothing.
func (a *app) compile(options config.Options) (*config.Config, *engine.Engine, error) {
	c, err := config.Load(options)
	if err != nil {
		return nil, nil, err
	}
	program, err := engine.Load(c)
	if err != nil {
		return nil, nil, err
	}
	a.notice(program.Notices...)
	compiled, err := program.Compile(false)
	return c, compiled, err
}

// needFolder keeps a mistyped folder from being reported as a wrong --policy.
func needFolder(dirs ...string) error {
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return fmt.Errorf("%s is not a folder; name a layer, or a folder of rules", dir)
		}
	}
	return nil
}
