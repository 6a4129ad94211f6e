// Package atomicfile replaces files so that a reader, or a crash, sees the old content or the new.
//
// [Save] is for a file that the user keeps or names, and follows the user's own links.
// [Write] is for a file in a folder that others control, and replaces a link.
package atomicfile

import (
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

// Write replaces path with content, making its folder if need be. An existing file keeps its
// permissions. A link at path is replaced, not followed, as a cloned repository may have planted it.
func Write(path string, content []byte, perm fs.FileMode) error {
	return Stream(path, perm, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Stream is Write for content that produce writes piece by piece. If produce fails, path is untouched.
func Stream(path string, perm fs.FileMode, produce func(io.Writer) error) error {
	if err := replace(path, perm, produce); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, safefs.Cause(err))
	}
	return nil
}

func replace(path string, perm fs.FileMode, produce func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	Sweep(filepath.Dir(path))
	temp, err := os.OpenFile(filepath.Join(filepath.Dir(path), TempPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer Hold(temp.Name())()
	defer os.Remove(temp.Name())
	defer temp.Close()

	if old, err := os.Lstat(path); err == nil && old.Mode().IsRegular() {
		if err := temp.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := produce(temp); err != nil {
		return err
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	if err := temp.Close(); err != nil {
		return err
	}
	if err := safefs.Renaming(func() error { return os.Rename(temp.Name(), path) }); err != nil {
		return err
	}
	return FlushFolder(filepath.Dir(path))
}
