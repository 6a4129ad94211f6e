// Package parallel spreads independent work over the processors.
package parallel

import (
	"cmp"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// ForEach calls work for each index below n, and returns when all calls have.
func ForEach(n int, work func(i int)) {
	_ = ForEachErr(n, func(i int) error { work(i); return nil })
}

// ForEachErr is ForEach for work that can fail. It stops starting work after a failure, and returns the one with the lowest index.
func ForEachErr(n int, work func(i int) error) error {
	if n == 1 {
		return work(0) // Here the caller can still recover from a panic.
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var failed atomic.Bool
	errs := make([]error, n)
	for i := 0; i < n && !failed.Load(); i++ {
		group.Go(func() error {
			if errs[i] = work(i); errs[i] != nil {
				failed.Store(true)
			}
			return nil
		})
	}
	_ = group.Wait() // It would give the earliest failure, which differs from run to run.
	return cmp.Or(errs...)
}
