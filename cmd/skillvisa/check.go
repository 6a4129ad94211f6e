package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func checkCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "check SKILL",
		GroupID: groupInspect,
		Short:   "Decide whether a skill may load",
		Long:    "Decide whether a skill, given by id or path, may load. If several folders could load, all must pass.",
		Example: `  skillvisa check finance/wallet_screening
  skillvisa check pdf --harness claude --format json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			gate, err := a.gate()
			if err != nil {
				return err
			}
			result, err := gate.Check(cmd.Context(), args[0])
			if err != nil {
				return withSearchHint(err)
			}
			if err := a.show(result, func(p *terminal.Printer) { p.Result(result) }); err != nil {
				return err
			}
			if !result.Decision.Allow {
				a.sayExpiredWaivers(gate.Policy().Waivers, result)
				return exit(exitDenied, nil)
			}
			return nil
		},
	}
}

// sayExpiredWaivers explains a denial that began without any change to the skill or the policy.
func (a *app) sayExpiredWaivers(waivers []decision.Waiver, result *decision.Result) {
	for _, waiver := range waivers {
		if waiver.Skill == result.Skill.ID && waiver.DaysLeft(time.Now()) < 0 &&
			slices.ContainsFunc(result.Decision.Findings, func(f decision.Finding) bool { return f.Rule == waiver.Rule && !f.Waived }) {
			a.notice(fmt.Sprintf("a waiver of %s for %s (owner: %s) expired on %s", waiver.Rule, waiver.Skill, waiver.Owner, waiver.Expires))
		}
	}
}

func withSearchHint(err error) error {
	if errors.Is(err, audit.ErrNotFound) {
		return fmt.Errorf("%w; skillvisa list shows the skills, and skillvisa paths where they are sought", err)
	}
	return err
}
