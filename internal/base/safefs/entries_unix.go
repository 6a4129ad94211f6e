//go:build unix && !linux

package safefs

import (
	"os"

	"golang.org/x/sys/unix"
)

func (d *Dir) read(limit int) ([]Entry, error) {
	fd, err := openAt(d.fd, ".", unix.O_RDONLY|unix.O_CLOEXEC|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	folder := os.NewFile(uintptr(fd), d.path)
	defer folder.Close()
	return readEntries(folder, limit)
}
