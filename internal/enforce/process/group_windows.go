package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a program in a job object. A descendant started before the program joined the job is outside it.
type group struct {
	cmd *exec.Cmd
	// closeJob ends every process in the job.
	closeJob func()
}

func startGroup(cmd *exec.Cmd) (Tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("making a job object: %w", err)
	}
	g := group{cmd, sync.OnceFunc(func() { _ = windows.CloseHandle(job) })}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		g.closeJob()
		return nil, err
	}
	// This fails for a program that has already ended; Kill covers the program itself in any case.
	_ = cmd.Process.WithHandle(func(handle uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	return g, nil
}

func (g group) Wait() syscall.WaitStatus {
	_ = g.cmd.Wait()
	g.closeJob()
	return g.cmd.ProcessState.Sys().(syscall.WaitStatus)
}

// Signal has nothing to do: the console gives Ctrl-C to every process attached to it.
func (group) Signal(os.Signal) {}

func (g group) Kill() {
	_ = g.cmd.Process.Kill()
	g.closeJob()
}

func wouldSuspend(io.Reader) bool { return false }
