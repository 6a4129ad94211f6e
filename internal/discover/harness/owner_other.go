//go:build !unix

package harness

import (
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// othersControl does not read access lists, so only the user's own profile counts as theirs alone.
func othersControl(root, _ string) bool {
	where, err := workdir.Find("")
	return err != nil || !workdir.Within(root, where.AccountHome)
}
