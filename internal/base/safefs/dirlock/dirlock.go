// Package dirlock lets one process at a time change a folder's records.
// The system releases the lock of a process that dies.
package dirlock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

const (
	patience   = 2 * time.Minute
	retryDelay = 5 * time.Millisecond
	// fallbackFile is locked where a folder cannot be: on Windows and on some network file systems.
	fallbackFile = ".skillvisa.lock"
)

// With makes dir if need be, and runs work while no other caller works on it.
func With(ctx context.Context, dir string, work func() error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("cannot make %s: %w", dir, safefs.Cause(err))
	}
	held, err := acquire(ctx, dir)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another process is still changing %s; try again when it has ended", dir)
	}
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", dir, safefs.Cause(err))
	}
	defer held.Close()
	return work()
}

func acquire(ctx context.Context, dir string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if runtime.GOOS != "windows" {
		// Locking the folder itself leaves no file for a repository to ignore.
		held := flock.New(dir, flock.SetFlag(os.O_RDONLY))
		if _, err := held.TryLockContext(ctx, retryDelay); err == nil || ctx.Err() != nil {
			return held, err
		}
	}
	held := flock.New(filepath.Join(dir, fallbackFile))
	_, err := held.TryLockContext(ctx, retryDelay)
	return held, err
}
