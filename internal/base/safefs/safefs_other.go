//go:build !unix

package safefs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

var errReplaced = errors.New("replaced while being read")

// Dir is an open folder.
type Dir struct{ file *os.File }

// File is an open regular file.
type File struct {
	Size       int64
	Executable bool
	file       *os.File
}

// open starts again if another process replaces the file at that moment.
func open(path string, want fs.FileMode, stat func(string) (fs.FileInfo, error)) (file *os.File, info fs.FileInfo, err error) {
	err = retry(func() (err error) {
		file, info, err = openOnce(path, want, stat)
		return err
	}, func(err error) bool { return errors.Is(err, errReplaced) || errors.Is(err, errSharingViolation) })
	return file, info, err
}

// openOnce does without openat: it checks the type first, then that the same file was opened.
func openOnce(path string, want fs.FileMode, stat func(string) (fs.FileInfo, error)) (*os.File, fs.FileInfo, error) {
	before, err := stat(path)
	if err != nil {
		return nil, nil, err
	}
	if before.Mode().Type() != want {
		return nil, nil, &fs.PathError{Op: "open", Path: path, Err: ErrNotRegular}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	after, err := file.Stat()
	if err != nil || !os.SameFile(before, after) {
		_ = file.Close()
		return nil, nil, &fs.PathError{Op: "open", Path: path, Err: errReplaced}
	}
	return file, after, nil
}

func openDir(path string, stat func(string) (fs.FileInfo, error)) (*Dir, error) {
	file, _, err := open(path, fs.ModeDir, stat)
	if err != nil {
		return nil, err
	}
	return &Dir{file}, nil
}

func openFile(path string, stat func(string) (fs.FileInfo, error)) (*File, error) {
	file, info, err := open(path, 0, stat)
	if err != nil {
		return nil, err
	}
	return &File{Size: info.Size(), file: file}, nil
}

// OpenDir opens a folder, following links in path.
func OpenDir(path string) (*Dir, error) { return openDir(path, os.Stat) }

// OpenFile opens a regular file, following links in path.
func OpenFile(path string) (*File, error) { return openFile(path, os.Stat) }

// Dir opens a child folder. A link is an error.
func (d *Dir) Dir(name string) (*Dir, error) { return openDir(d.child(name), os.Lstat) }

// File opens a child regular file. A link is an error.
func (d *Dir) File(name string) (*File, error) { return openFile(d.child(name), os.Lstat) }

// Readlink returns the target text of a child link.
func (d *Dir) Readlink(name string) (string, error) { return os.Readlink(d.child(name)) }

func (d *Dir) child(name string) string { return filepath.Join(d.file.Name(), name) }

func (f *File) Read(buffer []byte) (int, error) { return f.file.Read(buffer) }

// Close releases the file.
func (f *File) Close() error { return f.file.Close() }

func (d *Dir) read(limit int) ([]Entry, error) { return readEntries(d.file, limit) }

// Close releases the folder.
func (d *Dir) Close() error { return d.file.Close() }
