package decisionlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
)

// Defaults for rotation.
const (
	DefaultMaxBytes = 16 << 20
	DefaultKeep     = 15
)

const (
	activeName = "decisions.jsonl"
	lockName   = "decisions.lock"
)

// lockWait keeps a stopped process from stalling every decision. Tests change it.
var lockWait = 5 * time.Second

// Log is a folder of decisions. Any number of processes may use it at once.
type Log struct {
	Dir string
	// MaxBytes is the size at which the active file is rotated, and Keep the number of
	// rotated files kept. Zero means the default.
	MaxBytes int64
	Keep     int
	// Sync makes Append wait until the entry is on the disk.
	Sync bool
}

// Append adds entries to the chain, in one write. Once it returns, killing the process cannot lose them.
func (l Log) Append(entries ...Entry) error {
	return l.atEnd(func(end end) error { return l.append(entries, end) })
}

// Probe takes every step of Append but adds nothing. It makes the folder and an empty file if need be.
func (l Log) Probe() error {
	return l.atEnd(func(end) error { return l.write(nil) })
}

// atEnd does work while no other process can write.
func (l Log) atEnd(work func(end) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot write the decision log in %s: %w", l.Dir, safefs.Cause(err))
		}
	}()
	for _, name := range []string{activeName, lockName} {
		if _, err := atomicfile.Follow(filepath.Join(l.Dir, name)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(l.Dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(l.Dir, lockName))
	if err := acquire(lock.TryLockContext); err != nil {
		return err
	}
	defer lock.Close()
	found, err := l.findEnd()
	if err != nil {
		return err
	}
	return work(found)
}

func (l Log) append(entries []Entry, end end) error {
	link := Link{Schema: Schema, Seq: end.link.Seq + 1, Oldest: max(end.link.Oldest, 1), Discarded: end.torn, Previous: end.link.Hash}
	if end.torn > 0 {
		if err := os.Truncate(l.active(), end.size); err != nil {
			return err
		}
	}
	var expired []segment
	if end.size >= cmp.Or(l.MaxBytes, DefaultMaxBytes) && !end.unterminated {
		expired = l.rotate(end.link.Seq)
	}
	for _, old := range expired {
		link.Oldest = max(link.Oldest, old.last+1)
	}
	var lines []byte
	if end.unterminated {
		lines = append(lines, '\n')
	}
	for _, entry := range entries {
		entry.Link = link
		line, err := seal(&entry)
		if err != nil {
			return err
		}
		sealed, _ := linkAtEnd(line)
		lines, link = append(lines, line...), Link{Schema: Schema, Seq: link.Seq + 1, Oldest: link.Oldest, Previous: sealed.Hash}
	}
	if err := l.write(lines); err != nil {
		return err
	}
	// Only now does the chain say that these files may be absent. One that stays goes at the next rotation.
	for _, old := range expired {
		_ = os.Remove(old.path)
	}
	return nil
}

func acquire(try func(context.Context, time.Duration) (bool, error)) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	_, err := try(ctx, 2*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another process has held %s for %s", lockName, lockWait)
	}
	return err
}

// Exists reports whether the folder holds any file of a log.
func (l Log) Exists() bool {
	_, err := os.Lstat(l.active())
	rotated, _ := l.rotated()
	return err == nil || len(rotated) > 0
}

// Files lists the paths that hold the log's entries, as far as its folder can be read.
func (l Log) Files() []string {
	files := []string{l.active()}
	segments, _ := l.rotated()
	for _, segment := range segments {
		files = append(files, segment.path)
	}
	return files
}

func (l Log) active() string { return filepath.Join(l.Dir, activeName) }

func (l Log) write(line []byte) error {
	file, err := os.OpenFile(l.active(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	if err == nil && l.Sync {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}

// rotate sets the active file aside and returns the files past retention. If it cannot, as on Windows
// while a reader has the file open, the file grows a little longer: that is better than a lost entry.
func (l Log) rotate(last uint64) []segment {
	target := filepath.Join(l.Dir, fmt.Sprintf("decisions-%012d.jsonl", last))
	if _, err := os.Lstat(target); err == nil || os.Rename(l.active(), target) != nil {
		return nil
	}
	rotated, _ := l.rotated()
	return rotated[:max(0, len(rotated)-cmp.Or(l.Keep, DefaultKeep))]
}

// segment is a rotated file, named after its last entry.
type segment struct {
	path string
	last uint64
}

// rotated lists the rotated files, oldest first.
func (l Log) rotated() ([]segment, error) {
	entries, err := os.ReadDir(l.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var segments []segment
	for _, entry := range entries {
		if last, isRotated := lastEntryIn(entry.Name()); isRotated {
			segments = append(segments, segment{filepath.Join(l.Dir, entry.Name()), last})
		}
	}
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.last, b.last) })
	return segments, err
}

func lastEntryIn(name string) (last uint64, isRotated bool) {
	rest, isOurs := strings.CutPrefix(name, "decisions-")
	number, isLines := strings.CutSuffix(rest, ".jsonl")
	last, err := strconv.ParseUint(number, 10, 64)
	return last, isOurs && isLines && err == nil
}

// IsFileName reports whether a log keeps entries in a file of this name.
func IsFileName(name string) bool {
	_, isRotated := lastEntryIn(name)
	return isRotated || name == activeName
}
