package policy

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/lock"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Install asks whether the skill in the folder Source may become the folder Destination.
type Install struct {
	Source, Destination string
	// Pack is the folder that the links in Source may lead into. It defaults to Source.
	Pack string
	// Receipt says where the caller fetched Source from, if that was a git repository.
	Receipt lock.Receipt
	// Harness is the one that the skill is meant for, if the user named one.
	Harness string
	// Prepare sees the facts before policy does, and adds what the install itself brings, such as an approval.
	// It writes nothing, and says what would be lost at the destination, or "".
	Prepare func(skill *facts.Skill) (conflict string, err error)
}

// CheckInstall judges skills that are installed together, and records each decision. Each is judged at its
// source's tier, and against what it would hide where it is going. The results are in the order given.
func (g *Gate) CheckInstall(ctx context.Context, installs ...Install) ([]*decision.Result, error) {
	machine, err := g.config.Machine("")
	if err != nil {
		return nil, err
	}
	skills, destinations := make([]*facts.Skill, len(installs)), make([]string, len(installs))
	err = parallel.ForEachErr(len(installs), func(i int) (err error) {
		destination := g.config.Abs(installs[i].Destination)
		destinations[i] = filepath.Join(workdir.Real(filepath.Dir(destination)), filepath.Base(destination))
		skills[i], err = g.auditor.AsInstalledFrom(ctx, cmp.Or(installs[i].Pack, installs[i].Source), installs[i].Source, destination)
		return err
	})
	if err != nil {
		return nil, err
	}
	replaced := func(rival facts.Copy) bool { return slices.Contains(destinations, rival.Path) }
	results := make([]*decision.Result, len(installs))
	for i, skill := range skills {
		g.auditor.AddReceipt(skill, installs[i].Receipt)
		skill.Shadowing.Shadows = slices.DeleteFunc(skill.Shadowing.Shadows, replaced)
		skill.Shadowing.ShadowedBy = slices.DeleteFunc(skill.Shadowing.ShadowedBy, replaced)
		skill.Shadowing.Duplicates = slices.DeleteFunc(skill.Shadowing.Duplicates, replaced)
		destination := decision.Destination{Path: destinations[i], Replaces: providedRootsIn(machine, destinations[i])}
		if destination.Conflict, err = installs[i].Prepare(skill); err == nil {
			results[i], err = g.Judge(ctx, decision.Request{Action: decision.ActionInstall, Harness: installs[i].Harness, Destination: destination}, skill)
		}
		if err != nil {
			return nil, g.refused(decision.ActionInstall, skill.ID, err)
		}
	}
	return results, nil
}

// providedRootsIn lists the harnesses' bundled and managed roots that are a folder or lie in it.
func providedRootsIn(machine *harness.Machine, folder string) (roots []decision.ProvidedRoot) {
	for _, root := range machine.Roots {
		provided := root.Harness != "" && (root.Tier == facts.TierBundled || root.Tier == facts.TierManaged)
		// Some file systems ignore letter case.
		if provided && workdir.Within(strings.ToLower(workdir.Real(root.Path)), strings.ToLower(folder)) {
			roots = append(roots, decision.ProvidedRoot{Harness: root.Harness, Tier: root.Tier})
		}
	}
	return roots
}
