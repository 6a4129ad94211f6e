package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/manage/keyless"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

func trustCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "trust",
		GroupID: groupTrust,
		Short:   "Trust sources and projects, or refresh the Sigstore trusted root",
		Example: "  skillvisa trust add .\n  skillvisa trust list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name a subcommand: skillvisa trust add, list, remove or update")
		},
	}
	cmd.AddCommand(trustAddCommand(a), trustListCommand(a), trustRemoveCommand(a), trustUpdateCommand(a))
	return cmd
}

func trustUpdateCommand(a *app) *cobra.Command {
	var mirror, tufRoot string
	cmd := &cobra.Command{
		Use:   "update [DIR]",
		Short: "Fetch the Sigstore trusted root through TUF",
		Long: `Fetch Sigstore's trusted root and signing configuration through TUF, into the layer of configuration
in DIR, or else the user's. Keyless signers in that layer are then verified offline against that root.`,
		Example: `  skillvisa trust update
  sudo skillvisa trust update /etc/skillvisa
  skillvisa trust update --mirror https://tuf.example.com --tuf-root root.json`,
		Args: cobra.MaximumNArgs(1),
		// It loads no configuration, which a keyless signer keeps from loading until this has run.
		RunE: func(_ *cobra.Command, args []string) error {
			dir, err := a.trustFolder(args...)
			if err != nil {
				return err
			}
			repository := keyless.Repository{Mirror: mirror, Cache: filepath.Join(dir, ".tuf")}
			if tufRoot != "" {
				if repository.Root, err = textfile.Read(tufRoot, 1<<20); err != nil {
					return fmt.Errorf("cannot read the TUF root %s: %w", tufRoot, safefs.Cause(err))
				}
			}
			written, err := keyless.Update(repository, dir)
			if err != nil {
				return err
			}
			return a.show(map[string][]string{"written": written}, func(p *terminal.Printer) {
				for _, path := range written {
					p.Line("Wrote %s", p.Path(path))
				}
			})
		},
	}
	cmd.Flags().StringVar(&mirror, "mirror", keyless.PublicMirror, "fetch from the TUF repository at `URL`")
	cmd.Flags().StringVar(&tufRoot, "tuf-root", "", "start from the TUF root.json in `FILE`, for an instance other than the public one")
	return cmd
}

// trustFolder is the layer that holds the Sigstore trusted root: the one named, or else the user's.
func (a *app) trustFolder(named ...string) (string, error) {
	if dir := cmp.Or(append(named, a.options.UserLayer)...); dir != "" {
		return a.where.Abs(dir), nil
	}
	if dir := config.UserFolder(a.where); dir != "" {
		return dir, nil
	}
	return "", errors.New("there is no home folder to hold the Sigstore trusted root; name a folder with --user-layer")
}

// examineTrustedRoots parses what loading the configuration leaves until a keyless signature needs it.
func examineTrustedRoots(_ context.Context, a *app) (all []diagnosis) {
	c, err := a.config()
	if err != nil {
		return nil // examinePolicy reports it.
	}
	for _, signer := range c.Signers {
		if signer.Identity != "" && !keyless.IsTrustedRoot(signer.TrustedRoot) {
			all = append(all, diagnosis{"fail", "signers", fmt.Sprintf("the Sigstore trusted root of signer %s is damaged; run skillvisa trust update", signer.Name)})
		}
	}
	return all
}
