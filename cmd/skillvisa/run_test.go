package main

import "github.com/skillvisa/skillvisa/internal/enforce/sandbox"

func init() {
	for _, level := range []string{sandbox.Full, sandbox.Basic} {
		scriptConditions["sandbox-"+level] = func() bool { return sandbox.Probe(level).Level == level }
	}
}
