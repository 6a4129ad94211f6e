package decisionlog

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

// Line is one line of the log.
type Line struct {
	File   string
	Number int
	Text   []byte
	// Entry is nil if the line is not one.
	Entry *Entry
}

// Read calls visit with each line, oldest first, as the log stood when Read began.
// An unfinished last line is passed over: its decision was never returned.
func (l Log) Read(visit func(Line) error) error {
	files, err := l.openAll()
	for _, file := range files {
		defer file.Close()
	}
	if err != nil {
		return fmt.Errorf("cannot read the decision log in %s: %w", l.Dir, safefs.Cause(err))
	}
	for _, file := range files {
		if err := file.eachLine(visit); err != nil {
			return err
		}
	}
	return nil
}

// Select visits the entries that match, or only the newest last of them if last is above 0, and counts all that match.
// Lines that are not entries go to damaged.
func (l Log) Select(filter Filter, last int, visit func(Line) error, damaged func(Line)) (matched int, err error) {
	var held []Line
	err = l.Read(func(line Line) error {
		if line.Entry == nil {
			damaged(line)
		} else if filter.Match(line.Entry) {
			if matched++; last <= 0 {
				return visit(line)
			}
			held = append(held[max(0, len(held)+1-last):], line)
		}
		return nil
	})
	for _, line := range held {
		err = cmp.Or(err, visit(line))
	}
	return matched, err
}

type openFile struct {
	*os.File
	size int64
	// last is the last entry of a rotated file, and 0 for the active one.
	last uint64
}

// openAll holds the lock only while opening, so that a slow reader never delays a decision.
func (l Log) openAll() ([]openFile, error) {
	lock := flock.New(filepath.Join(l.Dir, lockName), flock.SetFlag(os.O_RDONLY))
	// A copy of a log may come without its lock file, and has no writers.
	if err := acquire(lock.TryRLockContext); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	defer lock.Close()
	segments, err := l.rotated()
	if err != nil {
		return nil, err
	}
	var files []openFile
	for _, segment := range append(segments, segment{path: l.active()}) {
		file, size, err := openRegular(segment.path)
		if err == nil {
			files = append(files, openFile{file, size, segment.last})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return files, err
		}
	}
	return files, nil
}

func (f openFile) eachLine(visit func(Line) error) error {
	return f.eachText(func(line Line) error { return visit(line.decoded()) })
}

func (l Line) decoded() Line {
	if entry := new(Entry); json.Unmarshal(l.Text, entry) == nil && entry.Link.Seq > 0 {
		l.Entry = entry
	}
	return l
}

// eachText gives the lines without their entries.
func (f openFile) eachText(visit func(Line) error) error {
	reader := bufio.NewReaderSize(textfile.NewReader(io.LimitReader(f, f.size)), 64<<10)
	for number := 1; ; number++ {
		text, err := reader.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("cannot read %s: %w", f.Name(), safefs.Cause(err))
		}
		if err != nil && (len(text) == 0 || torn(text) && filepath.Base(f.Name()) == activeName) {
			return nil
		}
		line := Line{File: f.Name(), Number: number, Text: bytes.TrimRight(text, "\r\n")}
		if len(line.Text) == 0 {
			continue
		}
		if err := visit(line); err != nil {
			return err
		}
	}
}
