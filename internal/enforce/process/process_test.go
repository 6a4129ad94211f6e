package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary play the child, so that the tests need no shell.
func TestMain(m *testing.M) {
	switch os.Getenv("ROLE") {
	case "":
		os.Exit(m.Run())
	case "echo":
		input, _ := io.ReadAll(os.Stdin)
		fmt.Printf("%q %s %q", os.Args[1:], input, os.Getenv("PATH"))
		fmt.Fprint(os.Stderr, "warning")
		os.Exit(3)
	case "flood":
		_, _ = os.Stdout.Write(bytes.Repeat([]byte("x"), CaptureLimit+5))
	case "endless":
		for err := error(nil); err == nil; {
			_, err = fmt.Println("more")
		}
		os.Exit(1)
	case "parent":
		child := exec.Command(os.Args[0])
		child.Env, child.Stdout = []string{"ROLE=sleep"}, os.Stdout
		_ = child.Start()
	case "sleep":
		fmt.Print("asleep")
		time.Sleep(time.Minute)
	}
	os.Exit(0)
}

func play(ctx context.Context, t *testing.T, role string, options Options, args ...string) Result {
	t.Helper()
	self, _ := os.Executable()
	result, err := Run(ctx, Command{Path: self, Args: args, Env: []string{"ROLE=" + role, "GOCOVERDIR=" + t.TempDir()}}, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestArgumentsStreamsAndExitCode(t *testing.T) {
	var stdout bytes.Buffer
	result := play(t.Context(), t, "echo", Options{Stdin: strings.NewReader("input"), Stdout: &stdout}, "a b", "$(x); *")
	const want = `["a b" "$(x); *"] input ""`
	if stdout.String() != want || result.Stdout != (Capture{Text: want, Bytes: int64(len(want))}) || result.Stderr.Text != "warning" {
		t.Errorf("streamed %q, result %+v", stdout.String(), result)
	}
	if result.ExitCode != 3 || result.TimedOut || result.Interrupted || result.OutputHeld {
		t.Errorf("result %+v", result)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(chunk []byte) (int, error) { return f(chunk) }

func TestASlowReaderGetsEverythingAndTheCaptureIsBounded(t *testing.T) {
	t.Parallel()
	streamed, stalled := 0, false
	result := play(t.Context(), t, "flood", Options{Stdout: writerFunc(func(chunk []byte) (int, error) {
		if streamed += len(chunk); streamed > CaptureLimit-4096 && !stalled {
			stalled = true
			time.Sleep(drainLimit + 200*time.Millisecond)
		}
		return len(chunk), nil
	})})
	if got := result.Stdout; streamed != CaptureLimit+5 || got.Bytes != CaptureLimit+5 || len(got.Text) != CaptureLimit || !got.Truncated || result.OutputHeld {
		t.Errorf("streamed %d; kept %d of %d, truncated %v, held %v", streamed, len(got.Text), got.Bytes, got.Truncated, result.OutputHeld)
	}
}

func TestABrokenDestinationEndsTheWriter(t *testing.T) {
	result := play(t.Context(), t, "endless", Options{Timeout: time.Minute, Stdout: writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe })})
	if result.TimedOut || result.ExitCode == 0 {
		t.Errorf("result %+v", result)
	}
}

func TestTimeout(t *testing.T) {
	if result := play(t.Context(), t, "sleep", Options{Timeout: 50 * time.Millisecond}); !result.TimedOut || result.ExitCode != ExitTimeout {
		t.Errorf("result %+v", result)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	result := play(ctx, t, "sleep", Options{Stdout: writerFunc(func(chunk []byte) (int, error) { cancel(); return len(chunk), nil })})
	if !result.Interrupted || result.TimedOut {
		t.Errorf("result %+v", result)
	}
	if _, err := Run(ctx, Command{Path: "never-started"}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancellation: %v", err)
	}
}

func TestDescendantsEndWithTheProgram(t *testing.T) {
	if result := play(t.Context(), t, "parent", Options{}); result.OutputHeld || result.ExitCode != 0 {
		t.Errorf("result %+v", result)
	}
}

func TestTheWaitForAHeldPipeIsBounded(t *testing.T) {
	t.Parallel()
	reader, holder, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	pump := startPump(reader, nil)
	_, _ = holder.WriteString("so far")
	if !drain(nil, false, pump) || pump.capture().Text != "so far" {
		t.Errorf("an open pipe was not reported, or its text lost: %+v", pump.capture())
	}
	_ = holder.Close()
	if drain(nil, false, pump) {
		t.Error("a closed pipe was reported as held")
	}
}

func TestAMissingProgramIsAnError(t *testing.T) {
	if _, err := Run(t.Context(), Command{Path: t.TempDir() + "/missing"}, Options{}); err == nil {
		t.Error("no error")
	}
}
