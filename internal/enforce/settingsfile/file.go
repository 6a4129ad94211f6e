// Package settingsfile edits a harness's settings in place, and leaves the rest of each file as it was.
package settingsfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
)

const maxSize = 16 << 20

// Read returns a file's content, or nil if there is no such file.
func Read(path string) ([]byte, error) {
	content, err := safefs.ReadFile(path, maxSize)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", path, safefs.Cause(err))
	}
	return content, nil
}

// Replace writes after, or removes the file if that is nil. It leaves a file alone that no longer holds before.
func Replace(path string, before, after []byte, perm fs.FileMode) error {
	present, err := Read(path)
	switch {
	case err != nil:
		return err
	case !bytes.Equal(present, before):
		return fmt.Errorf("%s changed in the meantime and was left alone; try again", path)
	case after == nil:
		return os.Remove(path)
	}
	return atomicfile.Write(path, after, perm)
}
