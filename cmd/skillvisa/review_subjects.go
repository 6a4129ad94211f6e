package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/internal/evaluate/bundle"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/manage/install/gitsource"
	"github.com/skillvisa/skillvisa/internal/manage/request"
	"github.com/skillvisa/skillvisa/internal/manage/review"
	"github.com/skillvisa/skillvisa/internal/output/report"
)

const fleetTokenVariable = "SKILLVISA_FLEET_TOKEN"

func addBaseFlag(cmd *cobra.Command, bases *[]string) {
	cmd.Flags().StringArrayVar(bases, "base", nil, "take the approved text from `SOURCE`: a folder, a request, or a git URL with #REF (repeats)")
}

func newIntake(ctx context.Context, auditor *audit.Auditor, bases []string) (intake *review.Intake, err error) {
	intake = &review.Intake{Auditor: auditor}
	for _, base := range bases {
		err = errors.Join(err, intake.AddBase(ctx, base))
	}
	if err != nil {
		return nil, errors.Join(err, intake.Close())
	}
	return intake, nil
}

// takeIn adds what the names stand for, or without any, all that is in the roots. It goes on past a failure.
func (a *app) takeIn(ctx context.Context, c *config.Config, intake *review.Intake, names []string, tokenFile string) (err error) {
	if len(names) == 0 {
		skills, notices, err := intake.Auditor.Audit(ctx)
		a.notice(notices...)
		return errors.Join(err, intake.AddSkills(ctx, a.withoutUnsearched(skills)))
	}
	var files []string
	for _, name := range names {
		source, failure := gitsource.Parse(name, "")
		switch {
		case review.KindOfFile(name) != "":
			files, failure = append(files, name), nil
		case isService(name, c.Fleet.URL):
			failure = takeInService(ctx, intake, name, tokenFile)
		case strings.Contains(name, "://") || strings.HasPrefix(name, "git@"):
			if source != nil {
				failure = intake.AddRepository(ctx, source)
			}
		default:
			skills, _, missing := a.skillsNamed(ctx, intake.Auditor, name)
			if inside := givenFilesIn(name); errors.Is(missing, audit.ErrNotFound) && len(inside) > 0 {
				files, missing = append(files, inside...), nil
			}
			failure = errors.Join(missing, intake.AddSkills(ctx, skills))
		}
		err = errors.Join(err, failure)
	}
	var audits []string
	for _, file := range files {
		if review.KindOfFile(file) == review.AuditFile {
			audits = append(audits, file)
		} else if _, failure := intake.AddRequestFile(ctx, file); failure != nil {
			err = errors.Join(err, failure)
		}
	}
	return errors.Join(err, takeInAudits(intake, audits))
}

// givenFilesIn lists the requests and saved audits in and below a folder.
func givenFilesIn(folder string) (files []string) {
	// What is no folder holds none.
	_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && review.KindOfFile(path) != "" {
			files = append(files, path)
		}
		return nil
	})
	return files
}

// isService tells the fleet service from a repository, which has a path and must never get the token.
func isService(name string, configured config.FleetURL) bool {
	name = strings.TrimRight(name, "/")
	address, err := url.Parse(name)
	return err == nil && (address.Scheme == "https" || address.Scheme == "http") && (address.Path == "" || name == string(configured))
}

func takeInService(ctx context.Context, intake *review.Intake, address, tokenFile string) (err error) {
	token := strings.TrimSpace(os.Getenv(fleetTokenVariable))
	if tokenFile != "" {
		if token, err = bundle.ReadToken(tokenFile); err != nil {
			return err
		}
	}
	if token == "" {
		return fmt.Errorf("a fleet service needs a viewer's token; give --token-file FILE, or set %s", fleetTokenVariable)
	}
	service, err := request.NewService(address, token)
	if err != nil {
		return err
	}
	return intake.AddService(ctx, service)
}

// takeInAudits adds what some host objected to. A plugin stands for its skills.
func takeInAudits(intake *review.Intake, files []string) (err error) {
	if len(files) == 0 {
		return nil
	}
	inventory := report.Merge(files, report.MergeOptions{})
	for _, failure := range inventory.Unreadable {
		err = errors.Join(err, fmt.Errorf("%s: %s", failure.File, failure.Message))
	}
	for _, skill := range inventory.Skills {
		objecting := slices.DeleteFunc(slices.Clone(skill.Copies), func(c report.Copy) bool {
			return c.Verdict() == report.Allow || len(c.Whole().Facts.Plugin.CoveredBy) > 0
		})
		if len(objecting) > 0 {
			intake.AddSighting(objecting[0].Whole().Facts, (&report.Skill{Copies: objecting}).Hosts())
		}
	}
	return err
}
