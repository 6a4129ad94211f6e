//go:build unix

package gitrepo

import (
	"os"
	"syscall"
)

// ownedByAnother reports whether a path belongs to neither this user nor root.
func ownedByAnother(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return true
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || stat.Uid != 0 && int(stat.Uid) != os.Geteuid()
}
