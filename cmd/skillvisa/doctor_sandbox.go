package main

import (
	"context"

	"github.com/skillvisa/skillvisa/internal/enforce/launch"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
)

// examineSandbox sets up a sandbox, as run would, and starts nothing in it.
func examineSandbox(context.Context, *app) []diagnosis {
	const area = "sandbox"
	applied := sandbox.Probe("")
	all := []diagnosis{{"ok", area, "level " + launch.DescribeLevel(applied)}}
	if applied.Level == sandbox.None {
		all = []diagnosis{{"warn", area, "level none: run declines to start unless given --allow-unenforced"}}
	}
	for _, reason := range applied.Fallbacks {
		all = append(all, diagnosis{"warn", area, reason})
	}
	if applied.Level == sandbox.Basic {
		for _, gap := range applied.Gaps {
			all = append(all, diagnosis{"warn", area, "possible gap " + gap.Name + ": " + gap.Text})
		}
	}
	return all
}
