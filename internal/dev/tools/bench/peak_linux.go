package main

import (
	"os"
	"syscall"
)

func peakMB(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6 //nolint:unconvert // narrower on 32-bit systems
}
