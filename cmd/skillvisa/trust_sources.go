package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

type trustReport struct {
	Schema  string         `json:"schema"`
	Trusted []trustedEntry `json:"trusted"`
}

type trustedEntry struct {
	config.TrustedSource
	Layer string `json:"layer"`
	File  string `json:"file"`
}

func trustAddCommand(a *app) *cobra.Command {
	var entry config.TrustedSource
	cmd := &cobra.Command{
		Use:   "add SOURCE|DIR...",
		Short: "Trust the skills that a source publishes, or the projects in a folder",
		Long: `Record trust in the user's layer, or in the last one given by --config.

A SOURCE is a repository's host and path, or its URL. A * stays inside one element of the path, and ** crosses them.
What the source has on its default branch then counts as reviewed, and its clones are trusted projects.

A DIR makes the projects in it trusted, so that their own skills can load. It reviews nothing.`,
		Example: `  skillvisa trust add .
  skillvisa trust add 'github.com/acme/*'
  skillvisa trust add github.com/acme/tools --ref 'release/*'`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			done := "Trusted %s in %s."
			if entry.Updates != "" {
				done = "Updates from %s that gain no access now only warn, as recorded in %s."
			}
			return a.changeTrust(cmd.Context(), args, entry, done, (*config.Config).Trust)
		},
	}
	cmd.Flags().StringVar(&entry.Ref, "ref", "", "trust the branches and tags that match `PATTERN`, in place of the default branch")
	cmd.Flags().StringVar(&entry.Assurance, "assurance", "", "with the `LEVEL` verified, trust only what a trusted signature ties to the source")
	cmd.Flags().StringVar(&entry.Updates, "updates", "", "with the `RULE` same-access, give no trust, but let updates of what is approved work while they gain no access")
	return cmd
}

func trustRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "remove SOURCE|DIR...",
		Short:   "Withdraw what trust add recorded",
		Example: "  skillvisa trust remove 'github.com/acme/*'",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.changeTrust(cmd.Context(), args, config.TrustedSource{}, "Removed %s from %s.", (*config.Config).Distrust)
		},
	}
}

type trustChange func(*config.Config, context.Context, *config.Layer, []config.TrustedSource) ([]config.TrustedSource, error)

// changeTrust applies a change to an entry like the one given for each of the names. done says what became of them, and where.
func (a *app) changeTrust(ctx context.Context, names []string, like config.TrustedSource, done string, change trustChange) error {
	if err := a.checkFormats(); err != nil {
		return err
	}
	c, err := a.config()
	if err != nil {
		return err
	}
	layer, err := c.WritableLayer()
	if err != nil {
		return err
	}
	var entries []config.TrustedSource
	for _, like.Source = range names {
		entries = append(entries, like)
	}
	a.logsAs(c, "trust", fmt.Sprintf(done, "it", layer.Dir))
	if entries, err = change(c, ctx, layer, entries); err != nil {
		return err
	}
	report := &trustReport{Schema: "skillvisa.trust/v1"}
	report.add(layer, config.TrustFile, entries)
	return a.show(report, func(p *terminal.Printer) {
		for _, entry := range report.Trusted {
			p.Line(done, p.Path(entry.Source), p.Path(entry.File))
		}
	})
}

func (r *trustReport) add(layer *config.Layer, file string, entries []config.TrustedSource) {
	if layer.Revision != 0 {
		file = config.PulledFile
	}
	for _, entry := range entries {
		r.Trusted = append(r.Trusted, trustedEntry{entry, layer.Name(), filepath.Join(layer.Dir, file)})
	}
}

func trustListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the trusted sources and folders of every layer",
		Example: "  skillvisa trust list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, err := a.config()
			if err != nil {
				return err
			}
			a.notice(c.Notices...)
			report := &trustReport{Schema: "skillvisa.trust/v1"}
			for _, layer := range c.Layers {
				if layer.Restricted == "" {
					report.add(layer, config.SettingsFile, layer.Settings.TrustedSources)
					report.add(layer, config.TrustFile, layer.Trusted)
				}
			}
			return a.show(report, func(p *terminal.Printer) {
				var rows [][]string
				for _, entry := range report.Trusted {
					rows = append(rows, []string{p.Path(entry.Source), entry.Ref, strings.TrimSpace(entry.Assurance + " " + onlyUpdates(entry.Updates)), entry.Layer, p.Path(entry.File)})
				}
				p.Section(rows, "SOURCE OR FOLDER", "REF", "ASSURANCE", "LAYER", "FILE")
				p.Line("%d trusted.", len(rows))
			})
		},
	}
}

func onlyUpdates(rule string) string {
	if rule == "" {
		return ""
	}
	return "(only " + rule + " updates)"
}
