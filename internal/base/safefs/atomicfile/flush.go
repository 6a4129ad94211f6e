package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/skillvisa/skillvisa/internal/base/parallel"
)

// FlushTree waits until the files and folders at and below dir are on the disk.
func FlushTree(dir string) error {
	var paths []string
	var folder []bool
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			paths, folder = append(paths, path), append(folder, entry.IsDir())
		}
		return err
	})
	if err != nil {
		return err
	}
	return parallel.ForEachErr(len(paths), func(i int) error {
		if folder[i] {
			return FlushFolder(paths[i])
		}
		// Windows flushes only what is open for writing.
		return flush(paths[i], os.O_WRONLY)
	})
}

// FlushFolder waits until the names in dir are on the disk, where the system offers that.
func FlushFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	err := flush(dir, os.O_RDONLY)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

func flush(path string, flag int) error {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
