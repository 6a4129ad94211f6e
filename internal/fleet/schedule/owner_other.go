//go:build !unix

package schedule

import (
	"errors"
	"os"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// CheckBinary refuses a program outside Program Files, since the system job runs it as the administrator.
func CheckBinary(binary string) error {
	if !workdir.Within(workdir.Real(binary), os.Getenv("ProgramFiles")) {
		return errors.New("the system job would run a program that a user may be able to replace; install skillvisa under Program Files")
	}
	return nil
}
