package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/internal/manage/request"
	"github.com/skillvisa/skillvisa/internal/manage/review"
)

func requestCommand(a *app) *cobra.Command {
	var reason string
	var yes bool
	cmd := &cobra.Command{
		Use:     "request SKILL --reason TEXT --output FILE",
		GroupID: groupTrust,
		Short:   "Pack a skill or plugin for a reviewer",
		Long: `Pack the bytes of a skill or plugin, its origin, your name and your reason into one file, which review, diff,
explain and approve take. A skill in a plugin is packed with the whole plugin. If fleet.url is set, the next sync sends a copy.

It first shows what will be sent. Away from a terminal, it exits 3 if a file looks like a secret, unless given --yes.`,
		Example: `  skillvisa request kit@shop --reason "We need it for releases" --output kit.request`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := a.config()
			if err != nil {
				return err
			}
			if strings.TrimSpace(reason) == "" || len(a.outputs) > 1 || len(a.outputs) == 0 && c.Fleet.URL == "" {
				return usageError(cmd, errors.New("give --reason TEXT and one --output FILE"))
			}
			auditor, err := a.auditor()
			if err != nil {
				return err
			}
			skills, err := auditor.Resolve(cmd.Context(), args[0])
			if err != nil {
				return withSearchHint(err)
			}
			skills = review.Changed(skills)
			if err := sameBytes(args[0], skills); err != nil {
				return err
			}
			skill := skills[0]
			if len(skill.Plugin.CoveredBy) > 0 {
				skill = skill.Plugin.Document
			}
			r, err := request.New(skill, decisionlog.UserName(), reason, time.Now())
			if err != nil {
				return err
			}
			if !a.mayPack(r, skill, yes) {
				return exit(exitDeclined, errors.New("nothing was written; take out what must not be sent, or give --yes"))
			}
			return a.saveRequest(c, r, skill)
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "say in `TEXT` why you need it")
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask, even if a file looks like a secret")
	return cmd
}

// mayPack shows what will be sent.
func (a *app) mayPack(r *request.Request, skill *facts.Skill, yes bool) bool {
	p := a.printer(a.stderr)
	p.Line("The request for %s will name %s on %s, and hold %s of %d bytes from %s:", r.ID, r.By, r.Host, prose.Count(len(r.Files), "file"), r.Size(), p.Path(skill.Path))
	for _, file := range r.Files {
		p.Line("  %s", file.Path)
	}
	p.Line("Its origin is %s, and its digest %s.", cmp.Or(skill.Origin.Brief(), "not known"), r.Digest)
	secrets := r.Secrets()
	for _, path := range secrets {
		p.Line("Warning: %s looks as if it holds a secret, and is sent as it is.", path)
	}
	if person := a.person(); person != nil && !yes {
		return person.Agrees("Write the request?")
	}
	return yes || len(secrets) == 0
}

func (a *app) saveRequest(c *config.Config, r *request.Request, skill *facts.Skill) error {
	content, err := r.Bytes()
	if err != nil {
		return err
	}
	p := a.printer(a.stderr)
	for _, file := range a.outputs {
		switch {
		case file == "-":
			_, err = a.stdout.Write(content)
		case workdir.Within(workdir.Real(a.where.Abs(file)), skill.Path):
			err = fmt.Errorf("%s would become a part of %s, and so change its digest; choose an --output outside it", file, skill.ID)
		default:
			if err = atomicfile.Save(file, content, 0o600); err == nil {
				p.Line("Wrote %s. Send it to %s", file, cmp.Or(c.Contact(), "your reviewer."))
			}
		}
	}
	if folder := c.RequestsFolder(); err == nil && c.Fleet.URL != "" {
		name := filepath.Join(folder, strings.TrimPrefix(r.Digest, "sha256:")+".request")
		if err = os.MkdirAll(folder, 0o700); err == nil {
			err = atomicfile.Write(name, content, 0o600)
		}
		if err == nil {
			p.Line("The next skillvisa sync sends it to %s.", c.Fleet.URL)
		}
	}
	return err
}
