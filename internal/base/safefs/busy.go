package safefs

import (
	"errors"
	"io/fs"
	"runtime"
	"syscall"
	"time"
)

// errSharingViolation is Windows' ERROR_SHARING_VIOLATION.
const errSharingViolation = syscall.Errno(32)

// Renaming runs a rename. Windows refuses one while any reader has either side open, so there it is tried for two seconds.
func Renaming(rename func() error) error {
	return retry(rename, func(err error) bool {
		return runtime.GOOS == "windows" && (errors.Is(err, fs.ErrPermission) || errors.Is(err, errSharingViolation))
	})
}

// retry repeats work, ever more slowly, while it fails for a passing reason.
func retry(work func() error, passing func(error) bool) error {
	const tries, step = 45, 2 * time.Millisecond
	err := work()
	for try := 1; err != nil && try < tries && passing(err); try++ {
		time.Sleep(time.Duration(try) * step)
		err = work()
	}
	return err
}
