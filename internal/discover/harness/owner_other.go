//go:build !unix

package harness

import (
	"os"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// othersControl does not read access lists, so only the user's own profile counts as theirs alone.
func othersControl(root, _ string) bool {
	home, err := os.UserHomeDir()
	return err != nil || !workdir.Within(root, workdir.Real(home))
}
