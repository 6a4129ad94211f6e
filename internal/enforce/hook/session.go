package hook

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

const (
	maxNotesBytes = 1 << 20
	keepNotesFor  = 30 * 24 * time.Hour
)

// Kinds of note.
const (
	noteAdded  = "added"
	noteWarned = "warned"
)

// notes is the file in which the hook remembers a session from one event to the next. It is empty if there can be none.
// A note only spares a repeated warning or widens the search, so a forged one admits nothing.
type notes string

func (h Hook) notes(session string) notes {
	if h.StateDir == "" || session == "" {
		return ""
	}
	return notes(filepath.Join(h.StateDir, "sessions", fmt.Sprintf("%.16x", sha256.Sum256([]byte(h.Harness+" "+session)))))
}

func (n notes) read(kind string) (values []string) {
	content, _ := safefs.ReadFile(string(n), maxNotesBytes)
	for line := range strings.Lines(string(content)) {
		if quoted, ok := strings.CutPrefix(strings.TrimSpace(line), kind+" "); ok {
			if value, err := strconv.Unquote(quoted); err == nil {
				values = append(values, value)
			}
		}
	}
	return values
}

func (n notes) add(kind string, values ...string) error {
	if n == "" || len(values) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(n)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(n), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	var lines strings.Builder
	for _, value := range values {
		fmt.Fprintf(&lines, "%s %q\n", kind, value)
	}
	_, err = file.WriteString(lines.String())
	return err
}

// forgetOthers removes the notes of sessions that have long been silent.
func (n notes) forgetOthers() {
	if n == "" {
		return
	}
	folder := filepath.Dir(string(n))
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepNotesFor && len(entry.Name()) == len(filepath.Base(string(n))) {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
