// Command bench measures skillvisa beside sha256sum, conftest and OPA, whole process against whole process.
// Run it from the top of the checkout, with those three on PATH. It prints a Markdown table.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const skills = 900

func main() {
	keep := flag.String("keep", "", "work in `DIR` and leave the corpus there, for profiling")
	binary := flag.String("binary", "", "measure this `FILE` instead of building one")
	only := flag.String("only", "audit,check,serve,scale", "the `PARTS` to measure")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*keep, *binary, strings.Split(*only, ",")); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(dir, binary string, parts []string) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "skillvisa-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if binary == "" {
		binary = filepath.Join(dir, "skillvisa")
		build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/skillvisa")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("building: %w", err)
		}
	}
	m, err := newMachine(filepath.Join(dir, "small"), binary, skills)
	if err != nil {
		return err
	}
	if err := m.prepareRivals(); err != nil {
		return err
	}
	fmt.Printf("Corpus: %s.\n\n| Work | skillvisa | Beside | Ratio | Goal |\n|---|---|---|---|---|\n", m.corpus)
	for _, part := range parts {
		measure := map[string]func() error{"audit": m.measureAudit, "check": m.measureCheck, "serve": m.measureServe, "scale": m.measureScale}[part]
		if measure == nil {
			return fmt.Errorf("there is no part %q", part)
		}
		if err := measure(); err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
	}
	return nil
}

func row(work, ours, theirs string, ratio float64, goal string) {
	fmt.Printf("| %s | %s | %s | %.2f | %s |\n", work, ours, theirs, ratio, goal)
}
