package main

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/fleet/store"
	"github.com/skillvisa/skillvisa/internal/output/report"
)

func tokenCommand() *cobra.Command {
	return group("token", "Make, list and withdraw tokens",
		newTokenCommand(store.Enrol, "Print a new token with which hosts can enrol"),
		newTokenCommand(store.Viewer, "Print a new token that reads the console and the API"),
		&cobra.Command{Use: "list", Short: "List the tokens and console sessions that have not expired", Args: cobra.NoArgs, RunE: existing(listTokens)},
		byID("withdraw", "End a token or a session; hosts that it enrolled stay", "token list shows the ids", (*store.Store).Withdraw))
}

func hostCommand() *cobra.Command {
	const hint = "a host's page in the console shows its id"
	return group("host", "Retire a host, or acknowledge a break in its log",
		byID("retire", "Refuse a host from now on, and stop counting it", hint+", and whether it is retired already", (*store.Store).Retire),
		byID("acknowledge", "Take a host's broken log off the list of what needs action", hint, (*store.Store).Acknowledge))
}

func byID(verb, short, hint string, do func(*store.Store, context.Context, string) error) *cobra.Command {
	return &cobra.Command{Use: verb + " ID", Short: short, Args: cobra.ExactArgs(1), RunE: existing(func(cmd *cobra.Command, db *store.Store, args []string) error {
		err := do(db, cmd.Context(), args[0])
		if errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("there is no %q to %s; %s", args[0], verb, hint)
		}
		return err
	})}
}

func newTokenCommand(kind, short string) *cobra.Command {
	token, days := store.Token{Kind: kind}, uint16(0)
	cmd := &cobra.Command{Use: kind, Short: short, Args: cobra.NoArgs, RunE: creating(func(cmd *cobra.Command, db *store.Store, _ []string) error {
		if days == 0 {
			return errors.New("--days must be at least 1")
		}
		token.Expires = db.Now().UTC().AddDate(0, 0, int(days))
		id, secret, err := db.NewToken(cmd.Context(), token)
		if err != nil {
			return err
		}
		cmd.PrintErrf("The token %s expires on %s. It is shown only now.\n", id, token.Expires.Format(report.TimeLayout))
		_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
		return err
	})}
	cmd.Flags().Uint16Var(&days, "days", 90, "let it expire after `N` days")
	cmd.Flags().StringVar(&token.Label, "label", "", "say in `TEXT` who or what it is for")
	return cmd
}

func listTokens(cmd *cobra.Command, db *store.Store, _ []string) error {
	tokens, err := db.Tokens(cmd.Context())
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tKIND\tEXPIRES\tLABEL")
	for _, t := range tokens {
		ends := t.Expires.Format(report.TimeLayout)
		if !t.Withdrawn.IsZero() {
			ends = "withdrawn"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", t.ID, t.Kind, ends, t.Label)
	}
	return table.Flush()
}
