package sandbox

import (
	"os"
	"testing"

	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/programs"
)

// BenchmarkLaunch prepares, runs and closes a box around true. The stages start from this small test
// binary; bench/run.sh measures them in the real one.
func BenchmarkLaunch(b *testing.B) {
	finder := programs.Finder{Getenv: os.Getenv}
	program, err := finder.Find("true")
	if err != nil {
		b.Skip(err)
	}
	for _, level := range []string{None, Basic, Full} {
		b.Run(level, func(b *testing.B) {
			spec := Spec{Level: level, Program: program, Scratch: b.TempDir(), Finder: finder}
			for b.Loop() {
				box, err := Prepare(spec)
				if err != nil || box.Applied.Level != level {
					b.Skipf("no %s level here: %v", level, err)
				}
				if result, err := box.Run(b.Context(), process.Options{}); err != nil || result.ExitCode != 0 {
					b.Fatal(result, err)
				}
				box.Close()
			}
		})
	}
}
