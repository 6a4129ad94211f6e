package main

import (
	"cmp"
	"context"
	"crypto"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/signkey"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/enforce/health"
	"github.com/skillvisa/skillvisa/internal/manage/attestation"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/report/format"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func auditCommand(a *app) *cobra.Command {
	var host, keyFile string
	var all bool
	var machine bool
	var under []string
	failOn := failLevel("deny")
	cmd := &cobra.Command{
		Use:     "audit [PATH...]",
		GroupID: groupInspect,
		Short:   "Judge every skill in every root, or those at or below the paths",
		Long:    "Judge every skill in every root, or those at or below the paths.\n\n" + formatsHelp,
		Example: `  skillvisa audit
  skillvisa audit --all
  skillvisa audit vendor/skills --fail-on warn
  skillvisa audit --machine --under ~/src
  skillvisa audit --output report.html
  skillvisa audit --format sarif --output skills.sarif --format table --output -
  skillvisa audit --output audit.json --sign audits.key`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			targets, err := a.targets(format.Names(false)...)
			if err != nil {
				return err
			}
			key, err := signingKey(keyFile, targets)
			if err != nil {
				return err
			}
			a.showProgress()
			a.options.AllowEmpty = a.options.AllowEmpty || failOn == "never"
			var audited *decision.Report
			switch {
			case machine && len(paths) > 0, !machine && len(under) > 0:
				return usageError(cmd, errors.New("--machine takes no PATH; name more folders of projects with --machine --under DIR"))
			case machine:
				audited, err = a.auditMachine(cmd.Context(), under)
			default:
				audited, err = a.auditHere(cmd.Context(), paths)
			}
			if err != nil {
				return err
			}
			audited.Host, audited.Scope = cmp.Or(host, audited.Host), a.auditScope(paths)
			jsonutil.Fill(audited)
			inventory := report.FromAudit(audited)
			for _, t := range targets {
				err = errors.Join(err, a.writeSigned(t, inventory, key, a.render(t, inventory, func(p *terminal.Printer) { a.printAudit(cmd, p, audited, all); p.Machine(audited) })))
			}
			if err != nil {
				return err
			}
			if audited.Summary.Skills == 0 && len(paths) == 0 && !machine {
				return a.sayWhereSearched()
			}
			a.sayWritten(targets, inventory)
			return failOn.exit(audited.Summary)
		},
	}
	failOn.addTo(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "list every skill and finding in the table, not a summary by plugin or source")
	cmd.Flags().BoolVar(&machine, "machine", false, "audit the user's roots and every known project, and report whether hooks enforce")
	cmd.Flags().StringArrayVar(&under, "under", nil, "with --machine, also audit the projects below `DIR` (repeats)")
	cmd.Flags().BoolVar(&a.options.AllowEmpty, "allow-empty", false, "pass when a PATH holds no skill, as --fail-on never does")
	cmd.Flags().StringVar(&host, "host", "", "record `NAME` as the host, in place of this machine's name")
	cmd.Flags().StringVar(&keyFile, "sign", "", "also write FILE.att for each --output: an attestation signed with the private `KEY`")
	return cmd
}

func (a *app) auditHere(ctx context.Context, paths []string) (*decision.Report, error) {
	gate, err := a.gate()
	if err != nil {
		return nil, err
	}
	audited, err := gate.Audit(ctx, paths...)
	if err == nil {
		a.notice(audited.Notices[len(gate.Notices()):]...)
	}
	return audited, err
}

func (a *app) auditMachine(ctx context.Context, under []string) (*decision.Report, error) {
	audited, err := health.Audit(ctx, a.options, under...)
	if err == nil {
		a.notice(audited.Notices...)
		a.noticeMode(audited.Policy)
	}
	return audited, err
}

// auditScope tells this audit from others of the same project, so that one does not replace another in a merge.
func (a *app) auditScope(paths []string) []string {
	var scope []string
	for _, path := range paths {
		path = workdir.Real(a.where.Abs(path))
		if relative, err := filepath.Rel(a.where.Project, path); err == nil && a.where.InProject(path) {
			path = filepath.ToSlash(relative)
		}
		scope = append(scope, path)
	}
	slices.Sort(scope)
	if a.options.Harness != "" {
		scope = append(scope, "harness "+a.options.Harness)
	}
	return slices.Compact(scope)
}

// signingKey is nil if there is nothing to sign with.
func signingKey(file string, targets []target) (crypto.Signer, error) {
	if file == "" {
		return nil, nil
	}
	if !slices.ContainsFunc(targets, isStored) {
		return nil, errors.New("--sign writes its attestation beside a file; add --output FILE")
	}
	return signkey.Load(file)
}

// isStored is false for standard output, pipes and devices.
func isStored(t target) bool {
	info, err := os.Stat(t.file)
	return t.file != "" && t.file != "/dev/stdout" && (err != nil || info.Mode().IsRegular())
}

// writeSigned hashes the bytes as they are written, so that nothing can change the file before it is signed.
func (a *app) writeSigned(t target, inventory *report.Inventory, key crypto.Signer, produce func(io.Writer) error) error {
	if key == nil || !isStored(t) {
		return a.write(t, produce)
	}
	hash := sha256.New()
	if err := a.write(t, func(w io.Writer) error { return produce(io.MultiWriter(w, hash)) }); err != nil {
		return err
	}
	sign, claim := attestation.Sign, any(inventory.Claim())
	if inventory.Merged {
		sign, claim = attestation.SignMerged, inventory.MergedClaim()
	}
	signed, err := sign(claim, filepath.Base(t.file), hash.Sum(nil), key)
	if err != nil {
		return fmt.Errorf("cannot sign %s: %w", t.file, err)
	}
	return atomicfile.Save(t.file+attestation.Suffix, signed, 0o644)
}
