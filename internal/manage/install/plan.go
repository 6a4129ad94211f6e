package install

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/collect/snapshot"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/internal/manage/install/swap"
	"github.com/skillvisa/skillvisa/internal/manage/review"
	"github.com/skillvisa/skillvisa/lock"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Statuses of a Step that is not carried out.
const (
	Refused = "refused"
	// Held is for a skill that passed, beside one that did not.
	Held = "held"
)

// Options are those of one install command.
type Options struct {
	Targets Targets
	Force   bool
	// Reviewer, if not nil, approves the skills as they are installed.
	Reviewer *review.Reviewer
}

// Step is one skill on its way to one folder.
type Step struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	// Status is refused, held, or an swap.Outcome.
	Status string `json:"status"`
	Commit string `json:"commit"`
	// Refusals repeats the findings of the rules in the group install, which are about the copying and not about the skill.
	Refusals []string `json:"refusals"`
	decision.Result

	request swap.Request
}

// Plan is a judged install, of which nothing is written yet.
type Plan struct {
	Steps   []*Step
	Notices []string
	options Options
}

// NewPlan judges each skill for each of its destinations, and looks at what is in its way.
func NewPlan(ctx context.Context, gate *policy.Gate, source *Source, skills []pack.Skill, options Options) (*Plan, error) {
	plan := &Plan{options: options}
	var installs []policy.Install
	for _, skill := range skills {
		roots, err := options.Targets.rootsFor(skill)
		if err != nil {
			return nil, err
		}
		for _, root := range roots {
			if err := options.Targets.checkReceipt(root); err != nil {
				return nil, err
			}
			// An interrupted install may have set aside a skill that this one would shadow.
			if err := swap.Recover(ctx, root); err != nil {
				return nil, err
			}
			request := swap.Request{Root: root, ID: skill.InstallID(), Force: options.Force, Receipt: source.origin(options.Targets.Machine.Place, skill, root)}
			step := &Step{ID: request.ID, Path: Copy{root, request.ID}.Path(), Status: Held, Commit: request.Receipt.Commit, request: request}
			plan.Steps = append(plan.Steps, step)
			installs = append(installs, policy.Install{
				Pack: source.dir, Source: skill.Path, Destination: step.Path, Receipt: request.Receipt, Harness: options.Targets.Harness,
				Prepare: func(skill *facts.Skill) (string, error) { return plan.prepare(ctx, step, skill) },
			})
		}
		for _, submodule := range source.submodulesIn(skill) {
			plan.Notices = append(plan.Notices, fmt.Sprintf("%s comes without its submodule %s, which is never fetched", skill.ID, submodule))
		}
	}
	results, err := gate.CheckInstall(ctx, installs...)
	for i, result := range results {
		plan.Steps[i].take(result)
	}
	slices.Sort(plan.Notices)
	plan.Notices = slices.Compact(plan.Notices)
	return plan, err
}

// prepare fills in the step from the skill's facts, and returns what is in its way.
func (p *Plan) prepare(ctx context.Context, step *Step, skill *facts.Skill) (conflict string, err error) {
	for _, winner := range skill.Shadowing.ShadowedBy {
		p.Notices = append(p.Notices, fmt.Sprintf("%s may load %s in place of %s", winner.Harness, winner.Path, step.Path))
	}
	copied := (&lock.Listing{Files: skill.Files, Links: skill.Symlinks}).Copied()
	step.request.Files, step.request.Links = copied.Files, copied.Links
	step.request.Receipt.Digest, step.request.Receipt.Files = copied.Digest(), copied.Hashes()
	if o := skill.Origin; o.Via == "git" && o.Assurance == facts.AssuranceRecorded && o.Published == facts.Yes {
		step.request.Receipt.Published = &lock.Publication{Source: o.Source, Commit: o.Commit, Path: o.Path, On: o.PublishedOn}
	}
	step.request.Fill = func(dir string) error { return snapshot.Copy(skill, dir) }
	for i, pin := range skill.Pins {
		switch {
		case pin.Source != pins.SourceLock && pin.Source != pins.SourceReceipt:
		case pin.Corrupt:
			return "", errors.New(pin.Detail)
		case pin.Status == pins.Unverifiable && pin.Digest == "":
			p.Notices = append(p.Notices, fmt.Sprintf("%s is not pinned by %s: %s", step.ID, pin.File, pin.Detail))
		case pin.Status == pins.Mismatch && pin.Changes.Summary() == "":
			skill.Pins[i] = nameFiles(pin, step.request)
		}
	}
	if p.options.Reviewer != nil {
		p.options.Reviewer.Assume(skill, step.ID)
	}

	err = swap.Check(ctx, step.request)
	if conflict, ok := errors.AsType[*swap.Conflict](err); ok {
		return conflict.Reason, nil
	}
	return "", err
}

func (s *Step) take(result *decision.Result) {
	if s.Result = *result; !result.Decision.Allow {
		s.Status = Refused
	}
	for _, finding := range result.Decision.Findings {
		if strings.HasPrefix(finding.Rule, "install.") {
			s.Refusals = append(s.Refusals, finding.Message)
		}
	}
}

// nameFiles explains a mismatch with a bare digest from the destination's receipt, if that is of the pinned bytes.
func nameFiles(pin facts.Pin, request swap.Request) facts.Pin {
	receipts, _ := lock.ReadReceipts(filepath.Join(request.Root, lock.ReceiptFile))
	if files := receipts[request.ID].Files; pins.Describes(files, pin.Digest) {
		pin.Changes = lock.Compare(files, request.Receipt.Files)
		pin.Detail = pin.Changes.Summary()
	}
	return pin
}

// Refusals counts the steps that may not be carried out.
func (p *Plan) Refusals() int {
	count := 0
	for _, step := range p.Steps {
		if step.Status == Refused {
			count++
		}
	}
	return count
}

// Apply records the approvals and installs every skill, or none if any is refused.
func (p *Plan) Apply(ctx context.Context) error {
	if p.Refusals() > 0 {
		return nil
	}
	// Approvals come first, so that no interruption leaves a skill in place without its review.
	if reviewer := p.options.Reviewer; reviewer != nil {
		var subjects []review.Subject
		for _, step := range p.Steps {
			subjects = append(subjects, review.Subject{Skill: step.Skill, ID: step.ID})
		}
		if _, err := reviewer.Approve(ctx, subjects); err != nil {
			return err
		}
	}
	for _, step := range p.Steps {
		step.request.Receipt.Installed = time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
		outcome, err := swap.Install(ctx, step.request)
		if err != nil {
			return err
		}
		step.Status = string(outcome)
	}
	return nil
}
