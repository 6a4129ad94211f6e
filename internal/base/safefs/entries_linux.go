package safefs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// Offsets in a linux_dirent64, which is the same on every architecture.
const (
	direntLength = 16
	direntType   = 18
	direntName   = 19
)

// read stops once it has more than limit. It asks the kernel itself, since for the
// thousands of small folders of a search, os.File costs nearly as much as the listing.
func (d *Dir) read(limit int) ([]Entry, error) {
	var buffer [8 << 10]byte
	entries := make([]Entry, 0, 8)
	for len(entries) <= limit {
		n, err := unix.Getdents(d.fd, buffer[:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return nil, &fs.PathError{Op: "list", Path: d.path, Err: err}
		}
		if n == 0 {
			break
		}
		for rest := buffer[:n]; len(rest) > 0; {
			record := rest[:binary.NativeEndian.Uint16(rest[direntLength:])]
			rest = rest[len(record):]
			if name, _, _ := bytes.Cut(record[direntName:], []byte{0}); string(name) != "." && string(name) != ".." {
				entry := Entry{Name: string(name)}
				entry.Type = d.typeOf(entry.Name, record[direntType])
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

func (d *Dir) typeOf(name string, kind byte) fs.FileMode {
	// Some file systems leave the type out of a listing.
	var stat unix.Stat_t
	if kind == unix.DT_UNKNOWN && unix.Fstatat(d.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil {
		kind = byte(stat.Mode & unix.S_IFMT >> 12)
	}
	switch kind {
	case unix.DT_REG:
		return 0
	case unix.DT_DIR:
		return fs.ModeDir
	case unix.DT_LNK:
		return fs.ModeSymlink
	case unix.DT_FIFO:
		return fs.ModeNamedPipe
	case unix.DT_SOCK:
		return fs.ModeSocket
	case unix.DT_CHR, unix.DT_BLK:
		return fs.ModeDevice
	}
	return fs.ModeIrregular
}
