// Package parallel spreads independent work over the processors.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// helpers counts the goroutines that ForEach has running, so that nested calls add none once all processors are busy.
// An errgroup limits each call by itself, so a walk would start goroutines without bound as it goes deeper.
var helpers atomic.Int64

// ForEach calls work for each index below n, and returns when all calls have.
func ForEach(n int, work func(i int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	take := func() int { return int(next.Add(1)) - 1 }
	for i := take(); i < n; i = take() {
		// A processor can come free at any time, so ask before each piece of work.
		for spare := n - 1 - i; spare > 0 && tryAcquire(); spare-- {
			running.Go(func() {
				defer helpers.Add(-1)
				for i := take(); i < n; i = take() {
					work(i)
				}
			})
		}
		work(i)
	}
	running.Wait()
}

func tryAcquire() bool {
	busy := helpers.Load()
	return busy < int64(runtime.GOMAXPROCS(0))-1 && helpers.CompareAndSwap(busy, busy+1)
}

// ForEachErr is ForEach for work that can fail. It starts no more work after a failure, and returns the one with the lowest index.
func ForEachErr(n int, work func(i int) error) error {
	var failed atomic.Bool
	errs := make([]error, n)
	ForEach(n, func(i int) {
		if !failed.Load() {
			if errs[i] = work(i); errs[i] != nil {
				failed.Store(true)
			}
		}
	})
	return cmp.Or(errs...)
}
