package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

func logCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "log",
		GroupID: groupGovern,
		Short:   "Read and verify the decision log",
		Example: `  skillvisa log show --verdict deny --since 7d
  skillvisa log verify`,
	}
	cmd.AddCommand(logShowCommand(a), logVerifyCommand(a))
	return cmd
}

// openLog takes the folder among args, such as a copy from another machine, or else the configured one.
func (a *app) openLog(args []string) (log decisionlog.Log, err error) {
	if len(args) == 0 {
		log, err = a.configuredLog()
	} else if log.Dir = args[0]; !log.Exists() {
		err = fmt.Errorf("%s holds no decision log; name the folder that holds decisions.jsonl", log.Dir)
	}
	if err != nil {
		return log, err
	}
	return log, a.refuseToReplace(log.Files())
}

func (a *app) configuredLog() (decisionlog.Log, error) {
	c, err := a.config()
	if err != nil {
		return decisionlog.Log{}, err
	}
	return c.DecisionLog()
}

func logVerifyCommand(a *app) *cobra.Command {
	var head string
	cmd := &cobra.Command{
		Use:   "verify [DIR]",
		Short: "Check the log's hash chain, and print its head",
		Long: `Find edited, removed and reordered lines, and print the head of the chain.

Whoever can write the log can also cut its tail, or rewrite it with new hashes. To detect that,
keep the head on another machine and pass it to a later run.`,
		Example: `  skillvisa log verify
  skillvisa log verify --head "$(cat kept-head.txt)"
  skillvisa log verify --format json | jq -r .head`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			log, err := a.openLog(args)
			if err != nil {
				return err
			}
			var kept decisionlog.Head
			if cmd.Flags().Changed("head") {
				if kept, err = decisionlog.ParseHead(head); err != nil {
					return err
				}
			}
			verification, err := log.Verify(kept)
			if err != nil {
				return err
			}
			err = a.show(&verification, func(p *terminal.Printer) { printVerification(p, &verification, kept) })
			return cmp.Or(err, deniedIf(!verification.Intact))
		},
	}
	cmd.Flags().StringVar(&head, "head", "", "also require that the log still holds this earlier `HEAD`")
	return cmd
}

func printVerification(p *terminal.Printer, v *decisionlog.Verification, kept decisionlog.Head) {
	for _, problem := range v.Problems {
		if problem.File == "" {
			p.Line("%s", problem.Message)
		} else {
			p.Line("%s:%d: %s", p.Path(problem.File), problem.Line, problem.Message)
		}
	}
	switch {
	case !v.Intact:
		p.Line("The log in %s is not intact: %s.", p.Path(v.Dir), prose.Count(len(v.Problems), "problem"))
	case v.Entries == 0:
		p.Line("No decision is logged in %s.", p.Path(v.Dir))
	default:
		p.Line("The chain in %s is intact from entry %d to %d.", p.Path(v.Dir), v.First, v.Head.Seq)
		if kept.Seq > 0 {
			p.Line("It holds the kept head, entry %d.", kept.Seq)
		}
		p.Line("head: %s", v.Head)
	}
}

func examineLog(_ context.Context, a *app) []diagnosis {
	c, err := a.config()
	if err != nil {
		return nil // examinePolicy says so.
	}
	if c.Log.Mode == config.LogOff {
		return []diagnosis{{"warn", "decision log", "log.mode is off, so no decision is recorded"}}
	}
	log, err := c.DecisionLog()
	if err == nil {
		err = log.Probe()
	}
	switch {
	case err == nil:
		return []diagnosis{{"ok", "decision log", fmt.Sprintf("%s is writable (%s)", a.where.Short(log.Dir), cmp.Or(c.Log.Mode, "best-effort"))}}
	case c.Log.Mode == config.LogRequired:
		return []diagnosis{{"fail", "decision log", err.Error() + "; log.mode is required, so every skill is refused"}}
	}
	return []diagnosis{{"warn", "decision log", err.Error()}}
}
