package conformance

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// interact types a prompt into the interactive program, and returns all that the screen showed at each step.
func (w *World) interact(command []string, prompt string, answers []Key) (shown string) {
	// Each session has its own socket, since the last one's server may still be ending.
	dir, err := os.MkdirTemp(w.top, "tmux")
	w.must(err)
	tmux := func(args ...string) string {
		return w.Run(slices.Concat([]string{"tmux", "-f", "/dev/null", "-S", filepath.Join(dir, "socket")}, args)...)
	}
	// The shell stays, so that the last screen of a program that ended can be read.
	tmux(slices.Concat([]string{"new-session", "-d", "-x", "200", "-y", "60", "sh", "-c", `"$@"; echo PROGRAM_ENDED; exec sleep 600`, "sh"}, command)...)
	defer tmux("kill-server")

	steps := slices.Concat(
		[]Key{{Wait: w.harness.Ready, Send: []string{prompt, "Space", "Enter"}}},
		answers,
		[]Key{{Wait: finished + "|PROGRAM_ENDED|skillvisa (denied|refused)"}})
	for _, step := range steps {
		pattern, deadline := regexp.MustCompile(step.Wait), time.Now().Add(patience)
		for screen := ""; !pattern.MatchString(screen); screen = tmux("capture-pane", "-p", "-J") {
			if time.Now().After(deadline) {
				w.T.Fatalf("the screen never matched %q:\n%s", step.Wait, screen)
			}
			time.Sleep(300 * time.Millisecond)
		}
		// The programs draw before they listen, and take keys in quick succession for a paste.
		time.Sleep(2 * time.Second)
		shown += tmux("capture-pane", "-p", "-J")
		for _, key := range step.Send {
			tmux("send-keys", key)
			time.Sleep(time.Second)
		}
	}
	return shown
}
