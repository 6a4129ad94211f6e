package decisionlog

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

// end is where the next entry goes.
type end struct {
	// link is that of the last entry; it is zero in a new log.
	link Link
	// size is the active file's length without the torn bytes that a killed writer left after it.
	size, torn int64
	// unterminated is true if the last line must be kept but has no newline.
	unterminated bool
}

// findEnd reads the last kilobyte of the active file, and more only after a crash or damage.
func (l Log) findEnd() (end, error) {
	found, err := readEnd(l.active())
	if err != nil || found.link.Seq > 0 {
		return found, err
	}
	rotated, err := l.rotated()
	if err != nil {
		return found, err
	}
	for _, old := range slices.Backward(rotated) {
		earlier, err := readEnd(old.path)
		if found.link = earlier.link; err != nil || found.link.Seq > 0 {
			return found, err
		}
	}
	return found, nil
}

func readEnd(path string) (end, error) {
	file, size, err := openRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return end{}, nil
	} else if err != nil {
		return end{}, err
	}
	defer file.Close()
	for window := min(size, 1024); ; window = min(size, window*8) {
		tail := make([]byte, window)
		if _, err := file.ReadAt(tail, size-window); err != nil {
			return end{}, err
		}
		if found := parseEnd(tail, size); found.link.Seq > 0 || window == size {
			return found, nil
		}
	}
}

// parseEnd passes over damaged lines, which stay in the file for Verify to name.
func parseEnd(tail []byte, size int64) end {
	found := end{size: size}
	lines := bytes.Split(tail, []byte("\n"))
	if last := lines[len(lines)-1]; torn(last) {
		found.torn = int64(len(last))
		found.size -= found.torn
	} else {
		found.unterminated = len(last) > 0
	}
	for _, line := range slices.Backward(lines) {
		if link, ok := linkAtEnd(line); ok {
			found.link = link
			break
		}
	}
	return found
}

// torn reports whether text after the last newline is the start of an entry that was never finished,
// or the zeros that some file systems leave after a power cut. Nothing else is ever discarded.
func torn(text []byte) bool {
	if _, finished := linkAtEnd(text); finished || len(text) == 0 {
		return false
	}
	start, written := []byte(`{"decision_id":"`), bytes.TrimRight(text, "\x00")
	return bytes.HasPrefix(written, start) || bytes.HasPrefix(start, written)
}

// openRegular refuses links and pipes, which could send entries elsewhere or stall every check.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is %w", filepath.Base(path), safefs.ErrNotRegular)
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}
