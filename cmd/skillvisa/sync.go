package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/enforce/health"
	"github.com/skillvisa/skillvisa/internal/enforce/switches"
	"github.com/skillvisa/skillvisa/internal/evaluate/bundle"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/fleet/client"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// syncRun is one sync, and what it prints as JSON.
type syncRun struct {
	DryRun bool       `json:"dry_run"`
	Steps  []syncStep `json:"steps"`
	// Uploads is what a dry run would send.
	Uploads []syncUpload `json:"uploads"`

	app  *app
	host string
}

// syncStep has the status ok, skipped or fail.
type syncStep struct {
	Step   string `json:"step"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

// syncUpload has its body as text if it is text, and else in base64.
type syncUpload struct {
	URL    string `json:"url"`
	Text   string `json:"text,omitempty"`
	Base64 string `json:"base64,omitempty"`
}

func syncCommand(a *app) *cobra.Command {
	run := &syncRun{app: a}
	var organisation bool
	var jitter time.Duration
	cmd := &cobra.Command{
		Use:     "sync",
		GroupID: groupGovern,
		Short:   "Pull policy, enforce it, audit the machine and report to the fleet service",
		Long: `Pull policy from policy_url, enforce it, audit the machine, and send the audit, new log entries
and review requests to fleet.url if that is set.

A step that fails does not stop the others, and makes the exit code 2. A denied skill is no failure.`,
		Example: `  skillvisa sync
  skillvisa sync --dry-run
  skillvisa sync install`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if a.options.Harness != "" {
				return usageError(cmd, errors.New("sync reports on the whole machine, so it takes no --harness"))
			}
			if err := cmp.Or(a.checkFormats(), a.refuseProjectsLayer(), a.leaveProject()); err != nil {
				return err
			}
			if jitter > 0 {
				time.Sleep(rand.N(jitter))
			}
			ctx := cmd.Context()
			run.pull(ctx, organisation)
			if !organisation {
				run.enforce(ctx)
				run.send(ctx, run.audit(ctx))
			}
			if err := a.show(run, run.print); err != nil || !slices.ContainsFunc(run.Steps, func(s syncStep) bool { return s.Status == "fail" }) {
				return err
			}
			return exit(exitNoAnswer, errors.New("a step of sync failed"))
		},
	}
	cmd.Flags().BoolVar(&run.DryRun, "dry-run", false, "show all that would be sent; connect to nothing and change nothing")
	cmd.Flags().BoolVar(&organisation, "org", false, "only pull the organisation's bundle, as the system job does")
	cmd.Flags().DurationVar(&jitter, "jitter", 0, "first wait a random time of up to `DURATION`")
	cmd.Flags().StringVar(&run.host, "host", "", "report `NAME` as the host, in place of this machine's name")
	cmd.AddCommand(syncInstallCommand(a), syncUninstallCommand(a))
	return cmd
}

// userLayer is empty if there is no home folder.
func (a *app) userLayer() string {
	if dir := cmp.Or(a.options.UserLayer, config.UserFolder(a.where)); dir != "" {
		return a.where.Abs(dir)
	}
	return ""
}

// refuseProjectsLayer keeps a project that sets the variables of a command from choosing where sync pulls from and sends to.
func (a *app) refuseProjectsLayer() error {
	dir := a.userLayer()
	if _, err := os.Lstat(dir); err == nil && (a.where.ProjectControls(dir) || a.where.ProjectControls(workdir.Real(dir))) {
		return fmt.Errorf("the user's layer, %s, lies inside this project, and a project has no say in sync; run it from another folder", dir)
	}
	return nil
}

// leaveProject makes the rest of the command the same from every working folder.
func (a *app) leaveProject() (err error) {
	if a.options, err = a.options.OutsideProjects(); err == nil {
		a.where, err = workdir.Find(a.options.Dir)
	}
	return err
}

func (r *syncRun) record(step, detail string, err error) {
	status := "ok"
	if err != nil {
		status, detail = "fail", strings.TrimPrefix(detail+"; "+strings.ReplaceAll(err.Error(), "\n", "; "), "; ")
	}
	r.Steps = append(r.Steps, syncStep{step, status, redact.Text(detail)})
}

func (r *syncRun) skip(step, why string) { r.Steps = append(r.Steps, syncStep{step, "skipped", why}) }

func (r *syncRun) pull(ctx context.Context, onlyOrganisation bool) {
	const step = "pull"
	layers := [][2]string{{config.Organisation, config.OrganisationFolder()}}
	if dir := r.app.userLayer(); dir != "" && !onlyOrganisation {
		layers = append(layers, [2]string{config.User, dir})
	}
	for _, layer := range layers {
		switch pull, err := bundle.Configured(layer[0], layer[1], r.app.where); {
		case err != nil:
			r.record(step, "", err)
		case pull == nil:
		case pull.Kind == config.Organisation && !onlyOrganisation && !pull.MayWrite():
			r.skip(step, "the organisation's bundle is for the system job to pull")
		case r.DryRun:
			r.skip(step, fmt.Sprintf("would pull %s into the %s layer", pull.Display(), pull.Kind))
		default:
			var detail string
			pulled, err := pull.Do(ctx)
			if err == nil {
				detail = pulled.Describe(r.app.where)
			}
			r.record(step, detail, err)
		}
	}
	if len(r.Steps) == 0 {
		r.skip(step, "no policy_url is set")
	}
}

func (r *syncRun) enforce(ctx context.Context) {
	changes, err := r.app.enforce(ctx, switches.Target{Where: r.app.where, DryRun: r.DryRun}, switches.Present(r.app.where), false)
	counts := map[switches.Action]int{}
	for _, change := range changes {
		if counts[change.Action]++; change.StaysOn() && change.Action == switches.LeftOn {
			err = errors.Join(err, fmt.Errorf("the plugin %s stays on in %s: %s", change.ID, change.Harness, change.Reason))
		}
	}
	detail := fmt.Sprintf("%sswitched off %d and put back %d", r.wouldHave(), counts[switches.SwitchedOff], counts[switches.Restored])
	r.record("enforce", detail, errors.Join(err, failures(changes)))
}

// audit returns nil if there is no audit to send.
func (r *syncRun) audit(ctx context.Context) *decision.Report {
	audited, err := health.Audit(ctx, r.app.options)
	if err != nil {
		r.record("audit", "", err)
		return nil
	}
	audited.Host = cmp.Or(r.host, audited.Host)
	detail := fmt.Sprintf("%s and %s: %d denied, %d warned", prose.Count(audited.Summary.Skills, "skill"), prose.Count(len(audited.Projects), "project"), audited.Summary.Denied, audited.Summary.Warned)
	for _, hook := range audited.Health.Hooks {
		if hook.State == decision.HookMissing || hook.State == decision.HookBroken {
			detail += fmt.Sprintf("; the hook in %s is %s", hook.Harness, hook.State)
		}
	}
	r.record("audit", detail, nil)
	return audited
}

func (r *syncRun) send(ctx context.Context, audited *decision.Report) {
	const step = "upload"
	var service *client.Client
	c, err := r.app.config()
	if err == nil {
		service, err = client.New(c)
	}
	if err != nil {
		r.record(step, "", err)
		return
	} else if service == nil {
		r.skip(step, "no fleet.url is set")
		return
	}
	service.DryRun, service.Host = r.DryRun, cmp.Or(r.host, service.Host)
	sent, err := service.Send(ctx, audited)
	for _, upload := range sent.Uploads {
		if utf8.Valid(upload.Body) {
			r.Uploads = append(r.Uploads, syncUpload{URL: upload.URL, Text: string(upload.Body)})
		} else {
			r.Uploads = append(r.Uploads, syncUpload{URL: upload.URL, Base64: base64.StdEncoding.EncodeToString(upload.Body)})
		}
	}
	detail := fmt.Sprintf("sent %s, %s and %s", prose.Count(sent.Audits, "audit"), prose.Count(sent.Lines, "log line"), prose.Count(sent.Requests, "request"))
	if sent.Enrolled {
		detail = "enrolled, and " + detail
	}
	r.record(step, r.wouldHave()+detail, err)
}

func (r *syncRun) wouldHave() string {
	if r.DryRun {
		return "would have "
	}
	return ""
}

func (r *syncRun) print(p *terminal.Printer) {
	for _, upload := range r.Uploads {
		p.Line("POST %s", upload.URL)
		for line := range strings.Lines(cmp.Or(upload.Text, upload.Base64)) {
			p.Line("%s", strings.TrimSuffix(line, "\n"))
		}
		p.Line("")
	}
	var rows [][]string
	for _, step := range r.Steps {
		rows = append(rows, []string{step.Status, step.Step, step.Detail})
	}
	p.Table([]string{"STATUS", "STEP", "DETAIL"}, rows)
}
