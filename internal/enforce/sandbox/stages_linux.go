//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/stage"
)

// supervisorGrace is how long the supervisor has to end the tree before it is killed itself.
const supervisorGrace = 3 * time.Second

const allNamespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC | unix.CLONE_NEWNET

func namespacesFor(plan *stage.Plan) uintptr {
	switch {
	case !plan.Namespaces:
		return 0
	case plan.Sockets == stage.Direct:
		return allNamespaces &^ unix.CLONE_NEWNET
	}
	return allNamespaces
}

// stages are a supervisor and its confiner. They are also the program's process tree.
type stages struct {
	namespaces           uintptr
	pipes                *process.Pipes
	cmd                  *exec.Cmd
	supervisor, confiner stage.Channel
	// finished is true once the supervisor has reported that it has cleaned up.
	finished bool
	// leftBehind is true if it had to end some of the program's descendants.
	leftBehind bool
	closing    sync.Once
}

// Early is a head start: stages that come up while the caller is still loading policy, and that have no plan yet.
type Early struct {
	starting sync.WaitGroup
	started  *stages
}

// StartEarly guesses that the strongest level will be wanted, or else the given one. It does not wait.
func StartEarly(level string) *Early {
	e := &Early{}
	e.starting.Go(func() {
		for _, namespaces := range map[string][]uintptr{"": {allNamespaces, 0}, Full: {allNamespaces}, Basic: {0}}[level] {
			if e.started, _ = startStages(namespaces); e.started != nil {
				return
			}
		}
	})
	return e
}

// Close ends stages that no box has taken.
func (e *Early) Close() {
	if e.starting.Wait(); e.started != nil {
		e.started.close()
	}
}

func (e *Early) takeOrStart(namespaces uintptr) (*stages, error) {
	if e == nil {
		return startStages(namespaces)
	}
	if e.starting.Wait(); e.started == nil || e.started.namespaces != namespaces {
		return startStages(namespaces)
	}
	started := e.started
	e.started = nil
	return started, nil
}

func startStages(namespaces uintptr) (*stages, error) {
	s := &stages{namespaces: namespaces}
	if err := s.start(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stages) start() (err error) {
	if s.pipes, err = process.NewPipes(); err != nil {
		return err
	}
	// The stages are single-threaded work, and the Go runtime starts sooner when told so.
	cmd := &exec.Cmd{Path: stage.Self, Args: []string{stage.SupervisorName}, Env: []string{"GOMAXPROCS=1"}, Dir: "/", SysProcAttr: s.attributes()}
	s.pipes.Attach(cmd)
	for _, channel := range []*stage.Channel{&s.supervisor, &s.confiner} {
		var theirs *os.File
		if *channel, theirs, err = stage.NewChannel(); err != nil {
			return err
		}
		defer theirs.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, theirs)
	}
	if err := cmd.Start(); err != nil {
		doing := "starting the supervisor"
		if s.namespaces != 0 {
			doing = "making namespaces"
		}
		return fmt.Errorf("%s: %w", doing, errors.Unwrap(err))
	}
	s.cmd = cmd
	return nil
}

// attributes ask for no signal at the launcher's death: the supervisor sees its channel close, and cleans up first.
func (s *stages) attributes() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setsid: true, Cloneflags: s.namespaces}
	if s.namespaces != 0 {
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_SETPCAP}
	}
	return attributes
}

// Wait counts a tree whose supervisor gave no last report as killed.
func (s *stages) Wait() syscall.WaitStatus {
	var report stage.Report
	if _, err := s.supervisor.Receive(&report); err != nil || report.Error != "" {
		return syscall.WaitStatus(unix.SIGKILL)
	}
	s.finished, s.leftBehind = true, report.LeftBehind
	return syscall.WaitStatus(report.Status)
}

func (s *stages) Signal(signal os.Signal) {
	_, _ = s.supervisor.Write([]byte{byte(signal.(syscall.Signal))})
}

func (s *stages) Kill() {
	_ = unix.Shutdown(int(s.supervisor.Fd()), unix.SHUT_WR)
	// Where signals are a gap, the program may have stopped its supervisor.
	_ = s.cmd.Process.Signal(unix.SIGCONT)
	time.AfterFunc(supervisorGrace, func() { _ = s.cmd.Process.Kill() })
}

func (s *stages) close() {
	s.closing.Do(func() {
		switch {
		case s.finished && s.namespaces != 0:
			// All that is left is for the kernel to take the namespaces apart, which is slow.
			go func() { _ = s.cmd.Wait() }()
		case s.cmd != nil:
			s.Kill()
			_ = s.cmd.Wait()
		}
		_, _ = s.supervisor.Close(), s.confiner.Close()
		if s.pipes != nil {
			s.pipes.Close()
		}
	})
}
