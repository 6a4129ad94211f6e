package decisionlog

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

const (
	writers        = 50
	writesEach     = 10
	halfwayMessage = "halfway"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv("DECISIONLOG_TEST_DIR"); dir != "" {
		lockWait = time.Minute
		if err := writer(Log{Dir: dir, MaxBytes: 20_000, Keep: 10_000}, os.Args[1]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// writer prints the id of each entry once Append has returned. An "endless" one is killed at
// whatever point it has reached; a "torn" one waits to be killed with the lock held and half a line written.
func writer(log Log, kind string) error {
	for i := 0; i < writesEach || kind == "endless"; i++ {
		entry := entryFor(kind)
		if err := log.Append(entry); err != nil {
			return err
		}
		fmt.Println(entry.DecisionID)
	}
	if kind != "torn" {
		return nil
	}
	lock := flock.New(filepath.Join(log.Dir, lockName))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	entry := entryFor(kind)
	line, _ := seal(&entry)
	if err := log.write(line[:len(line)/2]); err != nil {
		return err
	}
	fmt.Println(halfwayMessage)
	_, err := io.Copy(io.Discard, os.Stdin)
	return err
}

// runWriter returns the ids of the decisions that a writer process returned.
func runWriter(t *testing.T, dir, kind string) (returned []string) {
	program, _ := os.Executable()
	command := exec.Command(program, kind)
	command.Env, command.Stderr = append(os.Environ(), "DECISIONLOG_TEST_DIR="+dir), os.Stderr
	_, _ = command.StdinPipe()
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Error(err)
		return nil
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		halfway := lines.Text() == halfwayMessage
		if !halfway {
			returned = append(returned, lines.Text())
		}
		if halfway || kind == "endless" && len(returned) == writesEach {
			_ = command.Process.Kill()
		}
	}
	if err := command.Wait(); (err == nil) != (kind == "steady") || len(returned) < writesEach {
		t.Errorf("a %s writer returned %d decisions and ended with %v", kind, len(returned), err)
	}
	return returned
}

func TestFiftyWritersSomeKilledLoseNothing(t *testing.T) {
	log := Log{Dir: t.TempDir()}
	returned := make([][]string, writers)
	var group sync.WaitGroup
	for i := range writers {
		kind := []string{"steady", "steady", "steady", "endless", "torn"}[i%5]
		group.Go(func() { returned[i] = runWriter(t, log.Dir, kind) })
	}
	group.Wait()

	logged := map[string]bool{}
	must(t, log.Read(func(line Line) error {
		if line.Entry != nil {
			logged[line.Entry.DecisionID] = true
		}
		return nil
	}))
	wantSound(t, log, len(logged))
	for _, ids := range returned {
		for _, id := range ids {
			if !logged[id] {
				t.Errorf("decision %s was returned but is not in the log", id)
			}
		}
	}
	if rotated, _ := log.rotated(); len(rotated) < 2 {
		t.Errorf("only %d rotations happened under load", len(rotated))
	}
}

func TestHeldLockIsAnErrorNotAHang(t *testing.T) {
	defer func(wait time.Duration) { lockWait = wait }(lockWait)
	log, usualWait := fill(t, Log{}, 1), lockWait
	holder := flock.New(filepath.Join(log.Dir, lockName))
	must(t, holder.Lock())
	lockWait = 10 * time.Millisecond
	if err := log.Append(entryFor("a")); err == nil || !strings.Contains(err.Error(), "another process has held") {
		t.Errorf("with the lock held: %v", err)
	}
	must(t, holder.Close())
	lockWait = usualWait
	wantSound(t, fill(t, log, 1), 2)
}
