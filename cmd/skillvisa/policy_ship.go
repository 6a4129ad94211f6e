package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/evaluate/bundle"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

func policyBuildCommand(a *app) *cobra.Command {
	var keyFile, expiry string
	var revision int64
	cmd := &cobra.Command{
		Use:   "build [DIR] --output FILE",
		Short: "Make an OPA bundle of the rules and settings",
		Long: `Make a standard OPA bundle of the rules and settings, signers and approvals included.
With DIR it holds that layer alone; without, every layer in force here, the user's own too.
With --sign the signature is written beside it, as FILE.sig.`,
		Example: "  skillvisa policy build acme --sign policy.key --output acme.tar.gz",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(a.outputs) != 1 || revision <= 0 {
				return usageError(cmd, errors.New("give one --output FILE, and a --revision above 0 if any"))
			}
			if err := needFolder(args...); err != nil {
				return err
			}
			expires, err := bundle.ParseExpiry(expiry, time.Now())
			if err != nil {
				return err
			}
			options := a.configOptions()
			if len(args) > 0 {
				options = options.OnlyFolder(args[0], a.where)
			}
			c, compiled, err := a.compile(options)
			if err != nil {
				return err
			}
			packed, err := bundle.Build(c, compiled.Program(), revision, expires)
			if err != nil {
				return err
			}
			if err := bundle.Write(a.outputs[0], packed, keyFile); err != nil {
				return err
			}
			p := a.printer(a.stdout)
			p.Line("wrote %s: revision %d, %s", a.outputs[0], revision, compiled.Program().Document.PolicyDigest)
			if !expires.IsZero() {
				p.Line("  expires at %s", expires.Format(time.RFC3339))
			}
			for _, layer := range c.Layers {
				if !layer.IsEmpty() {
					p.Line("  holds the %s layer from %s", layer.Name(), p.Path(layer.Dir))
				}
			}
			if keyFile == "" {
				a.notice("the bundle is not signed: OPA can load it, but policy pull will not; sign it with --sign KEY")
			}
			return p.Err()
		},
	}
	cmd.Flags().StringVar(&keyFile, "sign", "", "sign the bundle with the private `KEY`")
	cmd.Flags().StringVar(&expiry, "expires", "", "let the bundle expire at `TIME`: the end of a date in UTC, an RFC 3339 time, or a span such as 30d")
	cmd.Flags().Int64Var(&revision, "revision", time.Now().UnixMilli(), "the revision `NUMBER`, which must grow with each release")
	cmd.Flags().Lookup("revision").DefValue = "the time in milliseconds"
	return cmd
}

func policyPullCommand(a *app) *cobra.Command {
	var organisation bool
	var signature, tokenFile string
	cmd := &cobra.Command{
		Use:   "pull FILE|URL",
		Short: "Verify a signed bundle and put it in force",
		Long: `Take a bundle from a file or HTTPS into the user's layer, or the organisation's. Its signer must be in that
layer's own config.yaml, and its revision no older than the present one. On any failure the last good bundle stays.

A bearer token for the bundle's server comes from --token-file, or else from ` + bundle.TokenVariable + `.`,
		Example: `  skillvisa policy pull acme.tar.gz
  sudo skillvisa policy pull --org https://policy.example.com/acme.tar.gz`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			token, err := bundle.ReadToken(tokenFile)
			if err != nil {
				return err
			}
			pull := bundle.Pull{
				Source: args[0], Signature: signature, Token: token,
				Kind: config.Organisation, Dir: config.OrganisationFolder(), Where: a.where, Now: time.Now(),
			}
			if !organisation {
				pull.Kind, pull.Dir = config.User, a.userLayer()
			}
			if pull.Dir == "" {
				return errors.New("there is no home folder to keep the user's layer in; set XDG_CONFIG_HOME")
			}
			pulled, err := pull.Do(cmd.Context())
			if err != nil {
				return err
			}
			if c, err := a.config(); err == nil && c.Locked && !organisation {
				a.notice("the organisation's policy is locked, so only what this bundle tightens will count")
			}
			return a.show(pulled, func(p *terminal.Printer) { p.Line("%s", pulled.Describe(a.where)) })
		},
	}
	cmd.Flags().BoolVar(&organisation, "org", false, "pull into the organisation's layer")
	cmd.Flags().StringVar(&signature, "signature", "", "take the signature from `FILE|URL`, not from the bundle's name with .sig")
	cmd.Flags().StringVar(&tokenFile, "token-file", "", "send the bearer token in `FILE` to the bundle's server")
	return cmd
}
