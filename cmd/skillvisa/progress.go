package main

import (
	"fmt"
	"sync"
	"time"

	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

const progressInterval = 300 * time.Millisecond

// showProgress has a long reading of skills counted on a terminal. Call it before opening the gate or auditor.
func (a *app) showProgress() {
	if !terminal.Is(a.stderr) {
		return
	}
	var mu sync.Mutex
	last, shown := time.Now(), false
	a.options.Progress = func(done, total int) {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case done == total && shown:
			fmt.Fprint(a.stderr, "\r\x1b[K")
			last = time.Now()
		case done < total && time.Since(last) > progressInterval:
			fmt.Fprintf(a.stderr, "\rreading skills: %d of %d", done, total)
			last, shown = time.Now(), true
		}
	}
}
