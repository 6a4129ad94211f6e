//go:build unix

package harness

import (
	"os"
	"path/filepath"
	"syscall"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// othersControl reports whether another user owns or can write root, or a folder between it and holder.
func othersControl(root, holder string) bool {
	for dir := root; dir != holder && workdir.Within(dir, holder); dir = filepath.Dir(dir) {
		info, err := os.Stat(dir)
		if err != nil {
			return true
		}
		owner, ok := info.Sys().(*syscall.Stat_t)
		if !ok || int(owner.Uid) != os.Geteuid() || info.Mode()&0o002 != 0 {
			return true
		}
		// Where each user has a group of their own, folders are commonly writable by it.
		if info.Mode()&0o020 != 0 && owner.Gid != owner.Uid {
			return true
		}
	}
	return false
}
