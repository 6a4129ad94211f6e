//go:build linux && (amd64 || arm64)

package stage

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// placeholderMode marks a folder as ours by its sticky bit, so that whichever run ends last can remove it.
const placeholderMode = unix.S_ISVTX | 0o755

// placeholders are empty folders that occupy protected names, since only what exists can be mounted read-only.
// Removing one would unmount it in every sandbox, so each run holds a shared lock on the project.
type placeholders struct {
	lock  int
	paths []string
	// made serves file systems that do not keep the mark.
	made map[string]bool
}

func holdPlaceholders(plan *Plan) (*placeholders, error) {
	if plan.Project == "" {
		return nil, nil
	}
	lock, err := unix.Open(plan.Project, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err == nil {
		err = lockShared(lock)
	}
	if err != nil {
		return nil, stepAt("locking", plan.Project, err)
	}
	held := &placeholders{lock, plan.Placeholders, map[string]bool{}}
	forgotten := map[string]bool{}
	for _, path := range plan.Placeholders {
		err := unix.Mkdir(path, placeholderMode)
		switch {
		case err == nil:
			held.made[path] = true
		case errors.Is(err, unix.EEXIST):
		case errors.Is(err, unix.EROFS) || errors.Is(err, unix.EACCES) && !owns(parentOf(path)) || forgotten[parentOf(path)]:
			// The program could not make it either.
			forgotten[path] = true
		default:
			return held, stepAt("reserving", path, err)
		}
	}
	plan.Pins = slices.DeleteFunc(plan.Pins, func(path string) bool { return forgotten[path] })
	plan.Guards = slices.DeleteFunc(plan.Guards, func(path string) bool { return forgotten[path] })
	return held, nil
}

func owns(path string) bool {
	var stat unix.Stat_t
	return unix.Stat(path, &stat) == nil && int(stat.Uid) == unix.Geteuid()
}

// lockShared waits out another run's clean-up, but not a lock that is held for good.
func lockShared(descriptor int) (err error) {
	for range 200 {
		if err = unix.Flock(descriptor, unix.LOCK_SH|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return err
}

// release removes the placeholders that are still empty, unless another run is using them.
func (p *placeholders) release() {
	if p == nil {
		return
	}
	defer unix.Close(p.lock)
	_ = unix.Flock(p.lock, unix.LOCK_UN)
	if unix.Flock(p.lock, unix.LOCK_EX|unix.LOCK_NB) != nil {
		return
	}
	for _, path := range slices.Backward(p.paths) {
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR || stat.Mode&unix.S_ISVTX == 0 && !p.made[path] {
			continue
		}
		_ = unix.Unmount(path, unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW)
		if errors.Is(unix.Rmdir(path), unix.ENOTEMPTY) {
			_ = unix.Chmod(path, stat.Mode&^(unix.S_IFMT|unix.S_ISVTX))
		}
	}
}
