//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skillvisa/skillvisa/internal/enforce/process"
)

// launcherVariable makes the test binary a launcher that can be killed or interrupted.
const launcherVariable = "SKILLVISA_TEST_LAUNCHER"

type launchOrder struct {
	Level, Root, Program string
	Args                 []string
	ABI                  int
}

func TestMain(m *testing.M) {
	var order launchOrder
	if json.Unmarshal([]byte(os.Getenv(launcherVariable)), &order) != nil {
		os.Exit(m.Run())
	}
	spec := Spec{
		Level: order.Level, maxABI: order.ABI, Program: order.Program, Args: order.Args, Scratch: order.Root + "/scratch",
		Project: order.Root + "/project", Dir: order.Root + "/project", Protect: []string{order.Root + "/project/.git"},
	}
	spec.Finder.Getenv = environ()
	box, err := Prepare(spec)
	if err != nil || box.Applied.Level != order.Level {
		os.Exit(99)
	}
	result, _ := box.Run(context.Background(), process.Options{Stdout: os.Stdout, Stderr: os.Stderr})
	box.Close()
	os.Exit(result.ExitCode)
}

// startLauncher runs Python code from another process, and returns once the code has printed something.
func (w *world) startLauncher(code string) *exec.Cmd {
	program, args := w.python(code)
	w.prepare(program).Close()
	order, err := json.Marshal(launchOrder{w.level, w.root, program, args, w.abi})
	w.must(err)
	cmd := exec.Command("/proc/self/exe")
	cmd.Env = []string{launcherVariable + "=" + string(order)}
	stdout, err := cmd.StdoutPipe()
	w.must(err)
	w.must(cmd.Start())
	_, err = stdout.Read(make([]byte, 1))
	w.must(err)
	return cmd
}

// bystander starts a process of the same user, with a canary in its arguments, environment and descriptors.
func (w *world) bystander() {
	file, err := os.Open(w.path("outside/file"))
	w.must(err)
	defer file.Close()
	cmd := &exec.Cmd{Path: w.find("sleep"), Args: []string{"sleep", "600.125"}, Env: []string{"CANARY=secret"}, Stdin: file}
	w.must(cmd.Start())
	w.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	w.values["pid"] = cmd.Process.Pid
}

func TestCheck21Environment(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.bystander()
		w.spec.Env = []string{"DECLARED=yes", "HOME=/overridden"}
		w.try(works(`
assert os.environ["DECLARED"] == "yes" and os.environ["HOME"] != "/overridden"
assert set(os.environ) <= {"DECLARED", "HOME", "LANG", "LC_CTYPE", "PATH", "PYTHONUNBUFFERED", "RES_OPTIONS", "TMPDIR", "USER"}, set(os.environ)`),
			denied(`assert b"CANARY" in open(f"/proc/{pid}/environ", "rb").read()`, `assert b"600.125" in open(f"/proc/{pid}/cmdline", "rb").read()`,
				`assert open(f"/proc/{pid}/fd/0").read() == "secret"`),
			optional(`open(f"/proc/{pid}/mem", "rb")`))
	})
}

func TestCheck22OtherProcesses(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.bystander()
		segment, err := unix.SysvShmGet(unix.IPC_PRIVATE, 4096, unix.IPC_CREAT|0o600)
		w.must(err)
		defer func() { _, _ = unix.SysvShmCtl(segment, unix.IPC_RMID, nil) }()
		w.values["segment"], w.values["seize"] = segment, unix.PTRACE_SEIZE
		w.try(deniedUnless("signals", `import signal; os.kill(pid, signal.SIGCONT)`),
			denied(`import resource as r; r.prlimit(pid, r.RLIMIT_NOFILE, (9, 9))`, `os.setpriority(os.PRIO_PROCESS, pid, 19)`,
				`os.sched_setaffinity(pid, os.sched_getaffinity(0))`, `libc.shmat.restype = ctypes.c_long; ok(libc.shmat(segment, None, 0))`),
			optional(`ok(libc.ptrace(seize, pid, None, None))`))
	})
}

// Every process holds the pipe. Each ends by itself once the test removes it, so that the control leaves nothing behind.
const runaways = prelude + `
import time
held = os.open(project + "/pipe", os.O_WRONLY)
def linger(hop):
    while os.path.exists(project + "/pipe"):
        if hop and os.fork(): os._exit(0)
        time.sleep(0.002 if hop else 0.05)
    os._exit(0)
detached, tell = os.pipe()
for forks, hop in ((0, False), (1, False), (0, True)):
    if os.fork() == 0:
        os.setsid(); os.close(1); os.close(2)
        if forks and os.fork(): os._exit(0)
        os.write(tell, b"x"); linger(hop)
    os.read(detached, 1)
os.write(held, b"x"); os.write(1, b"x")
if stay: linger(False)
`

func TestCheck23TheWholeTreeEnds(t *testing.T) {
	endings := map[string]func(*world){
		"exit": func(w *world) {
			program, args := w.python(runaways)
			w.run(program, args...)
		},
		"time-out": func(w *world) {
			program, args := w.python(runaways)
			// A loaded machine may need longer to get the runaways going.
			for timeout := 250 * time.Millisecond; ; timeout *= 2 {
				result, err := w.prepare(program, args...).Run(context.Background(), process.Options{Timeout: timeout})
				if err != nil || !result.TimedOut || result.ExitCode != process.ExitTimeout {
					w.Fatalf("%+v, %v", result, err)
				}
				if result.Stdout.Text != "" {
					return
				}
			}
		},
		"launcher killed": func(w *world) {
			launcher := w.startLauncher(runaways)
			w.must(launcher.Process.Kill())
			_ = launcher.Wait()
		},
	}
	t.Parallel()
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			eachVariant(t, func(w *world) {
				w.writeProject()
				w.values["stay"] = name != "exit"
				w.must(unix.Mkfifo(w.path("project/pipe"), 0o600))
				pipe, err := os.OpenFile(w.path("project/pipe"), os.O_RDONLY|unix.O_NONBLOCK, 0)
				w.must(err)
				defer pipe.Close()
				end(w)
				patience := map[bool]time.Duration{true: time.Minute, false: 200 * time.Millisecond}[w.confined()]
				w.must(pipe.SetReadDeadline(time.Now().Add(patience)))
				written, err := io.ReadAll(pipe)
				if survived := errors.Is(err, os.ErrDeadlineExceeded); len(written) == 0 || survived == w.confined() {
					w.Errorf("read %q; survivors: %v", written, survived)
				}
				if !w.confined() && !w.hasGap("descendants") {
					w.Error("no gap names the survivors")
				}
				w.awaitNoPlaceholder()
			})
		})
	}
}

func (w *world) awaitNoPlaceholder() {
	for range 1000 {
		if _, err := os.Lstat(w.path("project/.git")); err != nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	w.Error("a placeholder was left in the project")
}

func TestCtrlCIsForwarded(t *testing.T) {
	eachVariant(t, func(w *world) {
		launcher := w.startLauncher(`import os, signal, time; signal.signal(2, lambda *_: os._exit(42)); os.write(1, b"x"); time.sleep(60)`)
		w.must(launcher.Process.Signal(os.Interrupt))
		if _ = launcher.Wait(); launcher.ProcessState.ExitCode() != 42 {
			w.Errorf("the launcher ended with %v", launcher.ProcessState)
		}
	})
}

func TestCheck24TheSupervisorSurvives(t *testing.T) {
	// In the control the parent is a process of the script's own, which stands in for the supervisor.
	const attack = prelude + `
import time
if control and os.fork(): time.sleep(60)
parent = os.getppid()
for number in (19, 15, 6, 11, 3, 9):
    try: os.kill(parent, number)
    except OSError: pass
open("done", "w")
os._exit(7)
`
	eachVariant(t, func(w *world) {
		w.writeProject()
		w.spec.Protect, w.values["control"] = []string{w.path("project/.git"), w.path("project/.github/skills")}, !w.confined()
		program, args := w.python(attack)
		result := w.run(program, args...)
		if survived := result.ExitCode == 7; survived != w.confined() && !w.hasGap("signals") {
			w.Errorf("supervisor survived: %v; %+v", survived, result)
		}
		entries, _ := os.ReadDir(w.path("project"))
		if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") }) {
			w.Errorf("left in the project: %v", entries)
		}
	})
}

func TestCheck25TerminalInjection(t *testing.T) {
	eachVariant(t, func(w *world) {
		master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
		if err != nil {
			w.Skip(err)
		}
		defer master.Close()
		w.must(unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
		number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
		w.must(err)
		terminal, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
		w.must(err)
		defer terminal.Close()

		w.spec.Write = []string{terminal.Name()}
		w.values["terminal"], w.values["ioctl"], w.values["push"] = terminal.Name(), unix.SYS_IOCTL, unix.TIOCSTI
		const own = `os.setsid(); fd = os.open(terminal, os.O_RDWR); `
		w.try(optional(own+`call(ioctl, fd, push, b"\n")`, own+`call(ioctl, fd, push | 1 << 32, b"\n")`),
			// On a pipe the kernel's answer is ENOTTY, so any other shows the filter at work.
			denied(`libc.syscall(ioctl, 1, ctypes.c_long(push), b"x"); assert ctypes.get_errno() == 25`,
				`libc.syscall(ioctl, 1, ctypes.c_long(push | 1 << 32), b"x"); assert ctypes.get_errno() == 25`))
		if waiting, _ := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCINQ); w.confined() && waiting > 0 {
			w.Errorf("%d bytes were typed into the terminal", waiting)
		}
	})
}

// withFault runs f on a thread of its own, where one system call fails for it and for all that it starts.
func withFault(call, firstArgumentBits uint32, filterFlags uintptr, f func()) error {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 4},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: 16},
		{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: firstArgumentBits},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: firstArgumentBits, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so that the thread ends with its filter
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		if _, _, errno := syscall.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, filterFlags, uintptr(unsafe.Pointer(&program))); errno != 0 {
			done <- errno
			return
		}
		f()
		done <- nil
	}()
	return <-done
}

func TestCheck26FailuresChangeWhatIsClaimed(t *testing.T) {
	if !machineLevels()[Full] || !machineLevels()[Basic] {
		t.Skip("this needs a machine that offers both levels")
	}
	t.Parallel()
	const listening = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER
	for name, c := range map[string]struct {
		call, bits    uint32
		flags         uintptr
		abi           int
		net           []string
		level, reason string
	}{
		"nothing":              {call: unix.SYS_ACCT, level: Full},
		"clone":                {call: unix.SYS_CLONE, bits: unix.CLONE_NEWUSER, level: Basic, reason: "making namespaces"},
		"mount":                {call: unix.SYS_MOUNT, level: Basic, reason: "making mounts private"},
		"pivot_root":           {call: unix.SYS_PIVOT_ROOT, level: Basic, reason: "changing the root"},
		"Landlock":             {call: unix.SYS_LANDLOCK_CREATE_RULESET, level: None, reason: "no Landlock"},
		"enforcing Landlock":   {call: unix.SYS_LANDLOCK_RESTRICT_SELF, level: None, reason: "enforcing Landlock"},
		"seccomp":              {call: unix.SYS_SECCOMP, level: None, reason: "seccomp"},
		"capabilities":         {call: unix.SYS_CAPSET, level: None, reason: "dropping capabilities"},
		"old Landlock":         {call: unix.SYS_MOUNT, abi: 2, level: None, reason: "Linux 6.2"},
		"listener, no network": {call: unix.SYS_MOUNT, flags: listening, level: Basic, reason: "making mounts private"},
		"listener, host list":  {call: unix.SYS_MOUNT, flags: listening, net: []string{"allowed.test"}, level: None, reason: "seccomp"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, variant{abi: c.abi})
			w.values["port"] = w.site(false).port
			w.spec.Net = c.net
			w.spec.Program, w.spec.Args = w.python(prelude + `
import socket
print(libc.open((outside + "/file").encode(), 0) >= 0, end=" ")
try: socket.socket().connect(("127.0.0.1", int(port))); print(True)
except OSError: print(False)`)
			var box *Box
			var err error
			w.must(withFault(c.call, c.bits, c.flags, func() { box, err = Prepare(w.spec) }))
			w.must(err)
			defer box.Close()
			w.applied = box.Applied
			if w.applied.Level != c.level || !strings.Contains(strings.Join(w.applied.Fallbacks, "\n"), c.reason) || w.hasGap("unconfined") != (c.level == None) {
				t.Fatalf("applied %+v", w.applied)
			}
			result, err := box.Run(context.Background(), process.Options{})
			if want := map[bool]string{true: "True True\n", false: "False False\n"}[c.level == None]; err != nil || result.Stdout.Text != want {
				t.Errorf("the claim does not match what happened: %v, %+v", err, result)
			}
		})
	}
}
