package install

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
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
	// Refusals are the reasons for refused, other than the decision.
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
	var from []pack.Skill
	for _, skill := range skills {
		roots, err := options.Targets.rootsFor(skill)
		if err != nil {
			return nil, err
		}
		for _, root := range roots {
			if err := options.Targets.checkTier(Copy{root, skill.InstallID()}); err != nil {
				return nil, err
			}
			// An interrupted install may have set aside a skill that this one would shadow.
			if err := swap.Recover(ctx, root); err != nil {
				return nil, err
			}
			request := swap.Request{Root: root, ID: skill.InstallID(), Force: options.Force, Receipt: source.origin(options.Targets.Machine.Place, skill, root)}
			plan.Steps = append(plan.Steps, &Step{ID: request.ID, Path: Copy{root, request.ID}.Path(), Status: Held, Commit: request.Receipt.Commit, request: request})
			from = append(from, skill)
		}
		for _, submodule := range source.submodulesIn(skill) {
			plan.Notices = append(plan.Notices, fmt.Sprintf("%s comes without its submodule %s, which is never fetched", skill.ID, submodule))
		}
	}
	err := parallel.ForEachErr(len(plan.Steps), func(i int) (err error) {
		plan.Steps[i].Skill, err = gate.Auditor().AsInstalled(ctx, from[i].Path, plan.Steps[i].Path)
		return err
	})
	for _, step := range plan.Steps {
		if err == nil {
			err = plan.judge(ctx, gate, step)
		}
	}
	slices.Sort(plan.Notices)
	plan.Notices = slices.Compact(plan.Notices)
	return plan, err
}

func (p *Plan) judge(ctx context.Context, gate *policy.Gate, step *Step) error {
	skill := step.Skill
	skill.Shadowing.Shadows = slices.DeleteFunc(skill.Shadowing.Shadows, p.replaces)
	skill.Shadowing.ShadowedBy = slices.DeleteFunc(skill.Shadowing.ShadowedBy, p.replaces)
	for _, winner := range skill.Shadowing.ShadowedBy {
		p.Notices = append(p.Notices, fmt.Sprintf("%s may load %s in place of %s", winner.Harness, winner.Path, step.Path))
	}
	step.request.Files = skill.Files
	step.request.Receipt.Digest, step.request.Receipt.Files = skill.Digest, (&lock.Listing{Files: skill.Files}).Hashes()
	step.request.Fill = func(dir string) error { return snapshot.Copy(skill, dir) }
	for i, pin := range skill.Pins {
		switch {
		case pin.Source != pins.SourceLock && pin.Source != pins.SourceReceipt:
		case pin.Corrupt:
			return errors.New(pin.Detail)
		case pin.Status == pins.Unverifiable && pin.Digest == "":
			p.Notices = append(p.Notices, fmt.Sprintf("%s is not pinned by %s: %s", step.ID, pin.File, pin.Detail))
		case pin.Status == pins.Mismatch && pin.Changes.Summary() == "":
			skill.Pins[i] = nameFiles(pin, step.request)
		}
	}
	if p.options.Reviewer != nil {
		p.options.Reviewer.Assume(skill, step.ID)
	}

	err := swap.Check(ctx, step.request)
	if conflict, ok := errors.AsType[*swap.Conflict](err); ok {
		step.Refusals = append(step.Refusals, conflict.Error())
	} else if err != nil {
		return err
	}
	result, err := gate.Judge(ctx, decision.Request{Action: decision.ActionInstall, Harness: p.options.Targets.Harness}, skill)
	if err != nil {
		return err
	}
	step.Result = *result
	if step.Decision.Allow {
		step.Refusals = append(step.Refusals, unpinnable(result)...)
	}
	if !step.Decision.Allow || len(step.Refusals) > 0 {
		step.Status = Refused
	}
	return nil
}

// replaces is true of an old copy that this very install overwrites.
func (p *Plan) replaces(rival facts.Copy) bool {
	return slices.ContainsFunc(p.Steps, func(step *Step) bool {
		return rival.Path == filepath.Join(workdir.Real(step.request.Root), step.ID)
	})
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

// unpinnable gives the reasons why a receipt would not be true of an allowed skill, or of its
// publisher's intent. They hold where policy is switched off or only observes.
func unpinnable(result *decision.Result) []string {
	var reasons []string
	skill := result.Skill
	for _, link := range skill.Symlinks {
		reasons = append(reasons, pack.LinkError(filepath.Join(skill.Path, link.Path)).Error())
	}
	if err := review.Unread(skill); err != nil {
		reasons = append(reasons, err.Error())
	}
	waived := slices.ContainsFunc(result.Decision.Findings, func(finding decision.Finding) bool {
		return finding.Rule == "integrity.lock_mismatch" && finding.Waived
	})
	for _, pin := range skill.Pins {
		if pin.Source == pins.SourceLock && pin.Status == pins.Mismatch && !waived {
			reasons = append(reasons, fmt.Sprintf("%s differs from %s: %s", skill.Path, pin.File, pin.Detail))
		}
	}
	return reasons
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
