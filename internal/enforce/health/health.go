// Package health says whether a machine enforces its policy.
package health

import (
	"context"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/enforce/hookinstall"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Audit is policy.AuditMachine, with the state of the sandbox and of each hook. It runs no hook, and so logs nothing.
func Audit(ctx context.Context, options policy.Options, under ...string) (*decision.Report, error) {
	report, err := policy.AuditMachine(ctx, options, under...)
	if err != nil {
		return nil, err
	}
	if options, err = options.OutsideProjects(); err != nil {
		return nil, err
	}
	where, err := workdir.Find(options.Dir)
	if err != nil {
		return nil, err
	}
	hooks, err := examineHooks(ctx, where, options.Harness)
	if err != nil {
		return nil, err
	}
	report.Health.Sandbox, report.Health.Hooks = sandbox.Probe("").Level, hooks
	return report, nil
}

func examineHooks(ctx context.Context, where workdir.Place, only string) ([]decision.HookHealth, error) {
	machine, err := harness.New(where, only, nil)
	if err != nil {
		return nil, err
	}
	inspector, err := hookinstall.NewInspector(where)
	if err != nil {
		return nil, err
	}
	inspector.ReadOnly = true
	hooks := []decision.HookHealth{}
	for _, h := range harness.All() {
		if only != "" && only != h.Name {
			continue
		}
		health := decision.HookHealth{Harness: h.Name, State: decision.HookUnsupported}
		if h.Hook != nil {
			health = summarise(h, inspector.Inspect(ctx, h))
		}
		if isInstalled(machine, h) || health.State == decision.HookEnforcing || health.State == decision.HookBroken {
			hooks = append(hooks, health)
		}
	}
	return hooks, nil
}

// isInstalled goes by the harness's folder for the user, or by the skills that come with it.
func isInstalled(machine *harness.Machine, h *harness.Harness) bool {
	return machine.Detected(h, false) || slices.ContainsFunc(machine.Roots, func(root *harness.Root) bool {
		return root.Harness == h.Name && root.Tier == facts.TierBundled && root.Exists && h.Python
	})
}

// summarise takes one sound hook as enough, but for a Python harness, which needs its guard in each environment.
func summarise(h *harness.Harness, statuses []hookinstall.Status) decision.HookHealth {
	var faults []string
	sound := false
	for _, status := range statuses {
		// A project's hook guards that project alone.
		if status.Scope == hookspec.Project {
			continue
		}
		found := slices.Concat(status.Failures, status.Warnings)
		faults, sound = append(faults, found...), sound || len(found) == 0
	}
	switch {
	case sound && (!h.Python || faults == nil):
		return decision.HookHealth{Harness: h.Name, State: decision.HookEnforcing}
	case faults != nil:
		return decision.HookHealth{Harness: h.Name, State: decision.HookBroken, Detail: redact.Text(strings.Join(faults, "; "))}
	}
	return decision.HookHealth{Harness: h.Name, State: decision.HookMissing, Detail: "run: skillvisa hook install " + h.Name}
}
