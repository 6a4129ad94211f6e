//go:build unix

package main

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/output/report/reporttest"
)

// BenchmarkReportFleet runs the command on 2,000 hosts with 50 skills each, and reports its peak memory.
func BenchmarkReportFleet(b *testing.B) {
	audits := b.TempDir()
	for n := range 2000 {
		err := atomicfile.Stream(filepath.Join(audits, fmt.Sprint(n, ".json")), 0o644, func(w io.Writer) error { return writeJSON(w, reporttest.FleetHost(n)) })
		if err != nil {
			b.Fatal(err)
		}
	}
	for _, format := range []string{"table", "html", "json", "jsonl", "sarif", "junit", "markdown", "cyclonedx", "csv"} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				command := exec.Command("skillvisa", "report", audits, "--format", format, "--output", filepath.Join(b.TempDir(), "out"))
				if output, err := command.CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, output)
				}
				peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
				if runtime.GOOS != "darwin" {
					peak *= 1024
				}
				b.ReportMetric(peak/1e6, "peak-MB")
				b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "cpu-s")
			}
		})
	}
}
