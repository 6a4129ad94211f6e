package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/internal/enforce/hookinstall"
)

func examineHooks(ctx context.Context, a *app) (all []diagnosis) {
	inspector, err := hookinstall.NewInspector(a.where)
	if err != nil {
		return []diagnosis{{"fail", "hooks", err.Error()}}
	}
	for _, name := range hook.Harnesses() {
		if a.options.Harness != "" && a.options.Harness != name {
			continue
		}
		for _, status := range inspector.Inspect(ctx, harness.Named(name)) {
			report := func(level, message string) {
				all = append(all, diagnosis{level, "hooks", fmt.Sprintf("%s, %s: %s", name, a.where.Short(status.File), message)})
			}
			if len(status.Proven) > 0 && !status.Disabled {
				report("ok", "refused a throw-away denied skill on "+strings.Join(status.Proven, ", "))
			}
			for _, failure := range status.Failures {
				report("fail", failure)
			}
			for _, warning := range status.Warnings {
				report("warn", warning)
			}
		}
	}
	if len(all) == 0 {
		return []diagnosis{{"warn", "hooks", "none is installed, so agents load skills without asking; see skillvisa hook install --help"}}
	}
	return all
}
