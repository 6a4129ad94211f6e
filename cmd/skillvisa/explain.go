package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/suggest"
	"github.com/skillvisa/skillvisa/internal/collect/scan"
	"github.com/skillvisa/skillvisa/internal/manage/review"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy"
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
			var printing sync.Mutex
			a.options.Trace = &policy.Trace{Steps: trace || only != "", Rule: only, Show: func(text string) {
				printing.Lock()
				defer printing.Unlock()
				fmt.Fprint(a.stderr, escape.Text(text))
			}}
			gate, err := a.gate()
			if err != nil {
				return err
			}
			var ids []string
			for _, rule := range gate.Policy().Rules {
				if ids = append(ids, rule.ID); rule.ID == args[0] {
					return a.show(&rule, func(p *terminal.Printer) { printRule(p, rule, gate.RuleSource(rule.ID)) })
				}
			}
			if only != "" && !slices.Contains(ids, only) {
				return fmt.Errorf("there is no rule %q; %s", only, suggest.Hint(only, ids, "skillvisa policy list shows the rules"))
			}
			result, err := explained(cmd.Context(), gate, args[0])
			if errors.Is(err, audit.ErrNotFound) {
				return fmt.Errorf("%w, and no rule has that id; %s", err, suggest.Hint(args[0], ids, "see skillvisa list and skillvisa policy list"))
			}
			if err != nil {
				return err
			}
			return a.show(result, func(p *terminal.Printer) { printEvidence(p, result) })
		},
	}
	cmd.Flags().BoolVar(&trace, "trace", false, "also print the steps that the rules took, to standard error")
	cmd.Flags().StringVar(&only, "rule", "", "trace only the rule `ID`")
	return cmd
}

// explained judges a skill or a request, and logs nothing.
func explained(ctx context.Context, gate *policy.Gate, name string) (*decision.Result, error) {
	if review.KindOfFile(name) != review.RequestFile {
		return gate.Ask(ctx, policy.Query{Skill: name, DryRun: true})
	}
	intake := &review.Intake{Auditor: gate.Auditor()}
	defer intake.Close()
	requested, err := intake.AddRequestFile(ctx, name)
	if err != nil {
		return nil, err
	}
	result := &decision.Result{Skill: requested.Shown()}
	result.Decision, err = gate.Decide(ctx, decision.Input{Skill: result.Skill, Request: decision.Request{Action: decision.ActionLoad}})
	return result, err
}

func printEvidence(p *terminal.Printer, worst *decision.Result) {
	results := worst.Candidates
	if len(results) == 0 {
		results = []decision.Result{*worst}
	}
	for i, result := range results {
		if i > 0 {
			p.Line("")
		}
		p.Evidence(&result)
		if lines := scan.SuggestDeclaration(result.Skill); lines != nil && !result.Skill.Declared.Present {
			p.Line("")
			p.Line("It declares no access. From its code, this would do in its manifest:")
			for _, line := range lines {
				p.Line("  %s", line)
			}
		}
	}
}

func printRule(p *terminal.Printer, rule decision.Rule, source string) {
	p.Line("%s: %s", rule.ID, cmp.Or(rule.Title, "(no title)"))
	p.Line("")
	p.Fields([][2]string{
		{"purpose", rule.Description},
		{"remedy", rule.Remedy},
		{"level", terminal.Level(rule) + ", set by " + rule.SetBy},
		{"actions", strings.Join(rule.Actions, ", ")},
		{"evidence for", strings.Join(rule.Controls, ", ")},
		{"defined at", p.Path(source)},
	})
}
