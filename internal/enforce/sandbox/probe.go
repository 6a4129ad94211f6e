package sandbox

import (
	"os"
	"path/filepath"

	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/programs"
)

// Probe sets a level up for the most demanding kind of run, one with a writable project, a list of
// hosts and a list of programs, and reports the outcome. It starts no program and contacts no host.
func Probe(level string) Applied {
	box, err := probe(level)
	if err != nil {
		return Applied{Level: None, Fallbacks: []string{err.Error()}, Gaps: unconfinedGaps()}
	}
	return box.Applied
}

func probe(level string) (*Box, error) {
	folder, err := os.MkdirTemp("", "skillvisa-probe-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	box, err := Prepare(Spec{
		probing: true, Level: level, Program: filepath.Join(folder, "unused"), Own: true, Scratch: folder, Project: folder,
		Net: []string{"host.invalid"}, Exec: []string{"unused"}, Finder: programs.Finder{Getenv: func(string) string { return "" }},
	})
	if err == nil {
		box.Close()
	}
	return box, err
}
