package main

import (
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/version"
	"github.com/skillvisa/skillvisa/internal/manage/attestation"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/report/format"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

type reportFlags struct {
	since, keys   []string
	currentPolicy string
	failOn        failLevel
}

func reportCommand(a *app) *cobra.Command {
	flags := reportFlags{failOn: "never"}
	cmd := &cobra.Command{
		Use:     "report FILE|DIR...",
		GroupID: groupGovern,
		Short:   "Merge saved audits from any number of machines",
		Long: `Merge audits saved as json or jsonl, by digest: where each skill is, which ids have differing
content, and which hosts are not on the current policy. Nothing is judged again.
A file that cannot be used is named and left out, and the exit code is 2.

` + formatsHelp,
		Example: `  skillvisa report audits/ --output fleet.html --output fleet.json
  skillvisa report audits/ --since last-week.json
  skillvisa report audits/ --signed-by audits.pub --format csv`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error { return a.report(paths, flags) },
	}
	flags.failOn.addTo(cmd)
	cmd.Flags().StringArrayVar(&flags.since, "since", nil, "show what appeared, changed or went since the audits in `OLD`, a file or folder (repeats)")
	cmd.Flags().StringArrayVar(&flags.keys, "signed-by", nil, "accept only audits attested with this public `KEY`, or with any *.pub in a folder (repeats)")
	cmd.Flags().StringVar(&flags.currentPolicy, "current-policy", "", "the policy `DIGEST` that hosts should have (default: the one that most have)")
	return cmd
}

func (a *app) report(paths []string, flags reportFlags) error {
	targets, err := a.targets(format.Names(false)...)
	if err != nil {
		return err
	}
	options, err := flags.mergeOptions(targets)
	if err != nil {
		return err
	}
	// The merge names the files that it cannot read.
	files, _ := report.Files(paths)
	if err := a.refuseToReplace(files); err != nil {
		return err
	}
	// Nearly all that a merge allocates is garbage at once; collecting it sooner keeps a large fleet small.
	debug.SetGCPercent(50)
	inventory := report.Merge(paths, options)
	if len(inventory.Audits) > 0 && len(flags.since) > 0 {
		old := report.Merge(flags.since, options)
		if len(old.Audits) == 0 {
			return a.leftOut(old.Unreadable, "there is nothing to compare with")
		}
		inventory.Compare(old)
	}
	if len(inventory.Audits) == 0 {
		return a.leftOut(inventory.Unreadable, "no audit could be read, so nothing was written")
	}
	if inventory.Superseded > 0 {
		a.notice(prose.Count(inventory.Superseded, "audit") + " gave way to a newer one of the same host, project and scope (audit --host tells machines with one name apart)")
	}
	for _, t := range targets {
		err = errors.Join(err, a.write(t, a.render(t, inventory, func(p *terminal.Printer) { format.Table(p, inventory) })))
	}
	if n := len(inventory.Unreadable); n > 0 {
		err = errors.Join(err, a.leftOut(inventory.Unreadable, "the report lacks "+prose.Count(n, "file")+", named above"))
	}
	if err != nil {
		return err
	}
	a.sayWritten(targets, inventory)
	return flags.failOn.exit(inventory.Summary)
}

func (f reportFlags) mergeOptions(targets []target) (report.MergeOptions, error) {
	options := report.MergeOptions{Time: time.Now().UTC().Truncate(time.Second), Version: version.String(), CurrentPolicy: f.currentPolicy}
	if f.currentPolicy != "" && !regexp.MustCompile(`^(sha256:)?[0-9a-f]{12,64}$`).MatchString(f.currentPolicy) {
		return options, fmt.Errorf("--current-policy %q is not a digest; give at least its first 12 digits", f.currentPolicy)
	}
	for _, t := range targets {
		if able := format.Names(true); len(f.since) > 0 && !slices.Contains(able, t.format) {
			return options, fmt.Errorf("%s has no place for changes; with --since choose one of %s", t.format, strings.Join(able, ", "))
		}
	}
	if len(f.keys) > 0 {
		verifier, err := attestation.NewVerifier(f.keys)
		if err != nil {
			return options, err
		}
		options.Verify = verifier.Verify
	}
	return options, nil
}

func (a *app) leftOut(failures []report.Failure, outcome string) error {
	for _, failure := range failures {
		fmt.Fprintln(a.stderr, "skillvisa:", escape.Line(failure.File+": "+failure.Message))
	}
	return errors.New(outcome)
}
