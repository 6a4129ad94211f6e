package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/suggest"
	"github.com/skillvisa/skillvisa/internal/collect/scan"
	"github.com/skillvisa/skillvisa/internal/evaluate/engine"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func explainCommand(a *app) *cobra.Command {
	var trace bool
	var only string
	cmd := &cobra.Command{
		Use:     "explain SKILL|RULE",
		GroupID: groupInspect,
		Short:   "Show a skill's evidence and findings, or a rule's purpose and remedy",
		Long: `Show a skill's evidence and findings, or a rule's purpose and remedy. What rules print() goes to standard error.
It admits nothing, and exits 0 whatever the verdict; use check for that.`,
		Example: `  skillvisa explain pdf
  skillvisa explain provenance.shadowing
  skillvisa explain pdf --trace --rule acme.no_cloud_keys`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, compiled, err := a.compile(a.configOptions(), true)
			if err != nil {
				return err
			}
			program := compiled.Program()
			var ids []string
			for _, rule := range program.Describe().Rules {
				if ids = append(ids, rule.ID); rule.ID == args[0] {
					return a.show(&rule, func(p *terminal.Printer) { printRule(p, rule, program.Source(rule.ID)) })
				}
			}
			if only != "" && !slices.Contains(ids, only) {
				return fmt.Errorf("there is no rule %q; %s", only, suggest.Hint(only, ids, "skillvisa policy list shows the rules"))
			}
			auditor, err := a.auditorFor(c)
			if err != nil {
				return err
			}
			skills, err := auditor.Resolve(cmd.Context(), args[0])
			if errors.Is(err, audit.ErrNotFound) {
				return fmt.Errorf("%w, and no rule has that id; %s", err, suggest.Hint(args[0], ids, "see skillvisa list and skillvisa policy list"))
			}
			if err != nil {
				return err
			}
			return a.explainSkills(cmd.Context(), compiled, skills, engine.Tracing{Steps: trace || only != "", Rule: only})
		},
	}
	cmd.Flags().BoolVar(&trace, "trace", false, "also print the steps that the rules took, to standard error")
	cmd.Flags().StringVar(&only, "rule", "", "trace only the rule `ID`")
	return cmd
}

func (a *app) explainSkills(ctx context.Context, compiled *engine.Engine, skills []*facts.Skill, tracing engine.Tracing) error {
	var results []decision.Result
	request := decision.Request{Action: decision.ActionLoad, Time: time.Now().UTC(), Harness: a.options.Harness}
	for _, skill := range skills {
		answer, printed, err := compiled.Trace(ctx, &decision.Input{Skill: skill, Request: request}, tracing)
		if fmt.Fprint(a.stderr, escape.Text(printed)); err != nil {
			return err
		}
		results = append(results, decision.Result{Skill: skill, Decision: answer})
	}
	worst := decision.Worst(results)
	return a.show(worst, func(p *terminal.Printer) {
		for i := range results {
			if i > 0 {
				p.Line("")
			}
			p.Evidence(&results[i])
			if lines := scan.SuggestDeclaration(results[i].Skill); lines != nil && !results[i].Skill.Declared.Present {
				p.Line("")
				p.Line("It declares no access. From its code, this would do in its manifest:")
				for _, line := range lines {
					p.Line("  %s", line)
				}
			}
		}
	})
}

func printRule(p *terminal.Printer, rule decision.Rule, source string) {
	p.Line("%s: %s", rule.ID, cmp.Or(rule.Title, "(no title)"))
	p.Line("")
	p.Fields([][2]string{
		{"purpose", rule.Description},
		{"remedy", rule.Remedy},
		{"level", describeLevel(rule) + ", set by " + rule.SetBy},
		{"actions", strings.Join(rule.Actions, ", ")},
		{"evidence for", strings.Join(rule.Controls, ", ")},
		{"defined at", p.Path(source)},
	})
}
