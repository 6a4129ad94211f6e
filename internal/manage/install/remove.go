package install

import (
	"context"
	"slices"

	"github.com/skillvisa/skillvisa/internal/manage/install/swap"
)

// Removable finds the copies that the names lead to, and fails unless all of them can go.
func Removable(ctx context.Context, targets Targets, names []string, force bool) ([]Copy, error) {
	var copies []Copy
	for _, name := range names {
		found, err := targets.Installed(name)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			if err := swap.CheckRemove(ctx, c.Root, c.ID, force); err != nil {
				return nil, err
			}
			if !slices.Contains(copies, c) {
				copies = append(copies, c)
			}
		}
	}
	return copies, nil
}
