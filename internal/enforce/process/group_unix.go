//go:build unix

package process

import (
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// group is a program in a session of its own. A descendant that starts another session leaves it.
type group struct{ cmd *exec.Cmd }

func startGroup(cmd *exec.Cmd) (Tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return group{cmd}, cmd.Start()
}

func (g group) Wait() syscall.WaitStatus {
	_ = g.cmd.Wait()
	g.Kill()
	return g.cmd.ProcessState.Sys().(syscall.WaitStatus)
}

func (g group) Signal(signal os.Signal) {
	_ = syscall.Kill(-g.cmd.Process.Pid, signal.(syscall.Signal))
}

func (g group) Kill() { g.Signal(syscall.SIGKILL) }

// wouldSuspend reports whether input is the terminal of a background job, which a read would stop.
func wouldSuspend(input io.Reader) bool {
	file, ok := input.(*os.File)
	if !ok {
		return false
	}
	foreground, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground != syscall.Getpgrp()
}
