//go:build unix

package safefs

import (
	"errors"
	"io"
	"io/fs"

	"golang.org/x/sys/unix"
)

const openFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY

// Dir is an open folder.
type Dir struct {
	path string
	fd   int
}

// File is an open regular file.
type File struct {
	Size       int64
	Executable bool
	fd         int
}

func openAt(dir int, name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(dir, name, flags, 0)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return -1, &fs.PathError{Op: "open", Path: name, Err: err}
		}
		return fd, nil
	}
}

func openDirAt(dir int, name, path string, flags int) (*Dir, error) {
	fd, err := openAt(dir, name, openFlags|unix.O_DIRECTORY|flags)
	if err != nil {
		return nil, err
	}
	return &Dir{path: path, fd: fd}, nil
}

func openFileAt(dir int, name string, flags int) (*File, error) {
	fd, err := openAt(dir, name, openFlags|flags)
	if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT != unix.S_IFREG {
		err = ErrNotRegular
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &File{Size: stat.Size, Executable: stat.Mode&0o111 != 0, fd: fd}, nil
}

// OpenDir opens a folder, following links in path.
func OpenDir(path string) (*Dir, error) { return openDirAt(unix.AT_FDCWD, path, path, 0) }

// OpenFile opens a regular file, following links in path.
func OpenFile(path string) (*File, error) { return openFileAt(unix.AT_FDCWD, path, 0) }

// Close releases the folder.
func (d *Dir) Close() error { return closeOnce(&d.fd) }

// Dir opens a child folder. A link is an error.
func (d *Dir) Dir(name string) (*Dir, error) {
	return openDirAt(d.fd, name, d.path+"/"+name, unix.O_NOFOLLOW)
}

// File opens a child regular file. A link is an error.
func (d *Dir) File(name string) (*File, error) { return openFileAt(d.fd, name, unix.O_NOFOLLOW) }

// Readlink returns the target text of a child link.
func (d *Dir) Readlink(name string) (string, error) {
	target := make([]byte, 8192)
	n, err := unix.Readlinkat(d.fd, name, target)
	if err != nil {
		return "", err
	}
	return string(target[:n]), nil
}

func (f *File) Read(buffer []byte) (int, error) {
	for {
		n, err := unix.Read(f.fd, buffer)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case n == 0 && len(buffer) > 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

// Close releases the file.
func (f *File) Close() error { return closeOnce(&f.fd) }

// closeOnce keeps a second call from closing whatever has been given the same number since.
func closeOnce(fd *int) error {
	open := *fd
	*fd = -1
	return unix.Close(open)
}
