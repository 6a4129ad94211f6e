package hookinstall

import (
	"context"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
)

// InForce reports, without running it, whether a hook of the harness would hold here.
// If none would, it names the settings that switch one off.
func InForce(ctx context.Context, where workdir.Place, h *harness.Harness) (holds bool, switchedOff []string, err error) {
	binary, err := ownBinary()
	for _, status := range (Inspector{Where: where, Binary: binary, ReadOnly: true}).Inspect(ctx, h) {
		if status.runnable && len(status.Failures) == 0 && !status.Disabled {
			return true, nil, nil
		}
		for _, setting := range status.offBy {
			switchedOff = append(switchedOff, "the hook is "+setting)
		}
	}
	return false, slices.Compact(switchedOff), err
}
