//go:build !unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

// become runs a program in this console and ends with its code, as Windows cannot replace a process.
func become(program string, argv []string) error {
	// The console sends Ctrl-C to the program too.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	cmd := exec.Command(program, argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := cmd.Run()
	if ended, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit(ended.ExitCode(), nil)
	}
	return err
}
