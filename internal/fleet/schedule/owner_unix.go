//go:build unix

package schedule

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// CheckBinary refuses a program that another user could replace, since the system job runs it as the administrator.
func CheckBinary(binary string) error {
	for _, path := range []string{filepath.Dir(binary), workdir.Real(binary)} {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			info, err := os.Stat(path)
			if err != nil {
				return err
			}
			owner := info.Sys().(*syscall.Stat_t)
			shared := info.Mode()&0o002 != 0 || info.Mode()&0o020 != 0 && owner.Gid != 0
			if owner.Uid != 0 && int(owner.Uid) != os.Geteuid() || shared && info.Mode()&os.ModeSticky == 0 {
				return fmt.Errorf("another user can change %s, and the system job would run what they put there; install skillvisa where only the administrator can write", path)
			}
		}
	}
	return nil
}
