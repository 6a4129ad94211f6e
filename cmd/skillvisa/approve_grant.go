package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/collect/scan"
	"github.com/skillvisa/skillvisa/internal/manage/review"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/lock"
)

func (f *reviewFlags) addGrant(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.grant, "grant", false, "also grant these bytes the access that explain shows, and confine their scripts to it")
	cmd.MarkFlagsMutuallyExclusive("grant", "list", "withdraw")
}

func printGrants(p *terminal.Printer, approvals []lock.Approval) {
	for _, approval := range approvals {
		if len(approval.Granted) > 0 {
			p.Line("Granted to %s: %s", approval.ID, byCapability(approval.Granted))
		}
	}
}

// sayNotGranted names what the code uses and no reviewer could see, such as a host that it computes.
func (a *app) sayNotGranted(subjects []review.Subject) {
	for _, subject := range subjects {
		if _, notes := scan.SuggestAccess(subject.Skill); len(notes) > 0 {
			a.notice("not granted to " + subject.ID + ": " + byCapability(notes) + ". An entry under grants can add them")
		}
	}
}

func byCapability(access map[string][]string) string {
	var parts []string
	for _, capability := range slices.Sorted(maps.Keys(access)) {
		parts = append(parts, capability+" "+strings.Join(access[capability], ", "))
	}
	return strings.Join(parts, "; ")
}
