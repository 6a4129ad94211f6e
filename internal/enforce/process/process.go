// Package process runs one program from an argument vector, streams and captures
// its output, forwards signals to it, and ends it with its descendants.
package process

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// ExitTimeout is the exit code of a run that reached its time limit.
const ExitTimeout = 124

const (
	// signalGrace is how long a program may take to obey a forwarded signal.
	signalGrace = 5 * time.Second
	// signalLag covers a signal that cancels the context before it reaches our channel.
	signalLag = 50 * time.Millisecond
)

// Command is a program to start. No shell reads any part of it.
type Command struct {
	Path string
	Args []string
	// Env is the whole environment. Nothing is inherited, even when it is empty.
	Env []string
	Dir string
}

// Options connect a run to its caller. The zero value gives no input, only captures, and sets no time limit.
type Options struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Timeout        time.Duration
}

// Result says how a program that did start came to an end.
type Result struct {
	// ExitCode is the program's own, 128 plus the number of a fatal signal, or ExitTimeout.
	ExitCode int    `json:"exit_code"`
	Signal   string `json:"signal"`
	TimedOut bool   `json:"timed_out"`
	// Interrupted is true if a signal was forwarded or the context ended.
	Interrupted bool          `json:"interrupted"`
	Duration    time.Duration `json:"duration_ns"`
	// LeftBehind is true if a sandbox ended descendants that outlived the program.
	LeftBehind bool `json:"left_behind,omitempty"`
	// OutputHeld is true if a surviving descendant still held a stream open when the wait for it ended.
	OutputHeld bool    `json:"output_held"`
	Stdout     Capture `json:"stdout"`
	Stderr     Capture `json:"stderr"`
}

// Tree is a started program and its descendants.
type Tree interface {
	// Wait returns once the program has ended and its descendants were told to.
	Wait() syscall.WaitStatus
	Signal(os.Signal)
	Kill()
}

// Run runs a command with no confinement. An error means that it did not start.
func Run(ctx context.Context, command Command, options Options) (Result, error) {
	pipes, err := NewPipes()
	if err != nil {
		return Result{}, err
	}
	defer pipes.Close()
	return Watch(ctx, pipes, options, func() (Tree, error) {
		cmd := exec.Command(command.Path, command.Args...)
		cmd.Env = append([]string{}, command.Env...)
		cmd.Dir = command.Dir
		pipes.Attach(cmd)
		return startGroup(cmd)
	})
}

// Watch calls start, which starts a process tree attached to pipes, and waits for that tree to end.
func Watch(ctx context.Context, pipes *Pipes, options Options, start func() (Tree, error)) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	// Unless it is caught, a closed stdout would end this process before it has cleaned up.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)

	began := time.Now()
	tree, err := start()
	if err != nil {
		return Result{}, err
	}
	stdout, stderr := pipes.connect(options)
	result := await(ctx, tree, signals, options.Timeout)
	result.Duration = time.Since(began)
	result.OutputHeld = drain(signals, result.TimedOut || result.Interrupted, stdout, stderr)
	result.Stdout, result.Stderr = stdout.capture(), stderr.capture()
	return result, nil
}

func await(ctx context.Context, tree Tree, signals <-chan os.Signal, timeout time.Duration) Result {
	ended := make(chan syscall.WaitStatus, 1)
	go func() { ended <- tree.Wait() }()

	var result Result
	var deadline, patience <-chan time.Time
	if timeout > 0 {
		deadline = time.After(timeout)
	}
	cancelled, forwarded := ctx.Done(), false
	for {
		select {
		case status := <-ended:
			result.setStatus(status)
			return result
		case <-deadline:
			result.TimedOut = true
			tree.Kill()
		case <-cancelled:
			cancelled, result.Interrupted = nil, true
			if !forwarded {
				patience = time.After(signalLag)
			}
		case received := <-signals:
			if forwarded {
				tree.Kill()
				continue
			}
			forwarded, result.Interrupted = true, true
			patience = time.After(signalGrace)
			tree.Signal(received)
		case <-patience:
			tree.Kill()
		}
	}
}

func (r *Result) setStatus(status syscall.WaitStatus) {
	r.ExitCode = status.ExitStatus()
	if status.Signaled() {
		r.ExitCode, r.Signal = 128+int(status.Signal()), status.Signal().String()
	}
	if r.TimedOut {
		r.ExitCode = ExitTimeout
	}
}
