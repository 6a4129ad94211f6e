package lock

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

const (
	maxFiles = 20_000
	maxBytes = 1 << 30
	maxDepth = 64
	// maxEntries also counts folders, so that a tree of empty ones ends too.
	maxEntries = 5 * maxFiles
	maxHeld    = 16 << 20
)

var (
	finderMagic = []byte("\x00\x00\x00\x01Bud1")
	errChanged  = errors.New("it changed while being read")
	errUnlisted = errors.New("it leads to a file that is not listed under that name")
	errPrivate  = errors.New("it is history or a credential, which no link may draw in")
	buffers     = sync.Pool{New: func() any { return new([]byte) }}
)

// Read lists and hashes the skill at path, a folder or a single file, reading each file once.
//
// visit, if not nil, gets each covered file with the very bytes that were hashed. They are valid
// only during the call, and are just the first 16 MiB of a larger file. It gets a file
// again under the name of each link that leads to it. No link is followed out of the skill.
//
// Whatever cannot be read, and passing 20,000 files, 1 GiB or 64 levels, becomes a Gap.
func Read(path string, visit func(File, []byte)) *Listing {
	return ReadWithin(path, func() Reach { return Reach{} }, visit)
}

// ReadWithin is Read, and also lists what the skill's links lead to within a reach, under the same limits.
// It asks for the reach only if there is a link.
func ReadWithin(path string, reach func() Reach, visit func(File, []byte)) *Listing {
	r := reader{listing: &Listing{}, top: path, findReach: reach, visit: visit, buffer: buffers.Get().(*[]byte)}
	defer buffers.Put(r.buffer)

	top, single := path, ""
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		top, single = filepath.Dir(path), filepath.Base(path)
	}
	dir, err := safefs.OpenDir(top)
	if err != nil {
		r.unreadable("", err)
		return r.listing
	}
	defer dir.Close()
	if single != "" {
		r.entry(dir, safefs.Entry{Name: single}, "", 0)
	} else {
		r.folder(dir, "", 0)
	}
	slices.SortFunc(r.listing.Files, func(a, b File) int { return comparePaths(a.Path, b.Path) })
	slices.SortFunc(r.listing.Links, func(a, b Link) int { return comparePaths(a.Path, b.Path) })
	slices.SortFunc(r.listing.Unpinned, comparePaths)
	for _, a := range r.aliases {
		if len(r.listing.Gaps) > 0 {
			break
		}
		if err := r.visitAlias(a); err != nil {
			r.unreadable(a.name, err)
		}
	}
	return r.listing
}

type reader struct {
	listing *Listing
	visit   func(File, []byte)
	buffer  *[]byte

	// top becomes a real path, and reach and branches are set, at the first link.
	top       string
	findReach func() Reach
	reach     Reach
	branches  []branch
	aliases   []alias

	files, entries, steps int
	bytes                 int64
	stopped               bool
}

func (r *reader) unreadable(name string, err error) {
	r.listing.Gaps = append(r.listing.Gaps, Gap{"unreadable", name, "cannot be read: " + safefs.Cause(err).Error()})
}

func (r *reader) stop(name, limit string) {
	r.listing.Gaps = append(r.listing.Gaps, Gap{"limit", name, "is past the limit of " + limit + " per skill"})
	r.stopped = true
}

func (r *reader) folder(dir *safefs.Dir, name string, depth int) {
	entries, err := dir.Entries(maxEntries - r.entries)
	if errors.Is(err, safefs.ErrTooLarge) {
		r.stop(name, "20,000 files (100,000 names with folders)")
		return
	}
	if err != nil {
		r.unreadable(name, err)
		return
	}
	r.entries += len(entries)
	for _, entry := range entries {
		if r.stopped {
			return
		}
		r.entry(dir, entry, name, depth)
	}
}

func (r *reader) entry(dir *safefs.Dir, entry safefs.Entry, parent string, depth int) {
	name := entry.Name
	if parent != "" {
		name = parent + "/" + name
	}
	if !entry.Type.IsDir() {
		if r.files++; r.files > maxFiles {
			r.stop(name, "20,000 files")
			return
		}
	}
	switch {
	case strings.Contains(entry.Name, "\n") || !utf8.ValidString(entry.Name):
		// A newline would forge a line of the listing, and JSON cannot carry invalid UTF-8.
		r.listing.Gaps = append(r.listing.Gaps, Gap{"bad_name", strings.ToValidUTF8(name, "\uFFFD"),
			fmt.Sprintf("has a newline or invalid UTF-8 in its name (%+q)", entry.Name)})
	case !entry.Type.IsDir() && !entry.Type.IsRegular():
		r.link(dir, entry, name, depth)
	case name == ".git", len(r.branches) > 1 && entry.Name == ".git", entry.Type.IsRegular() && path.Base(parent) == "__pycache__" && path.Ext(name) == ".pyc":
		r.listing.Unpinned = append(r.listing.Unpinned, name)
	case len(r.branches) > 1 && isPrivate(entry.Name):
		r.unreadable(name, errPrivate)
	case entry.Type.IsRegular():
		if err := r.file(dir, entry.Name, name); err != nil {
			r.unreadable(name, err)
		}
	case depth == maxDepth:
		r.stop(name, "64 levels")
	default:
		child, err := dir.Dir(entry.Name)
		if err != nil {
			r.unreadable(name, err)
			return
		}
		defer child.Close()
		r.folder(child, name, depth+1)
	}
}

func (r *reader) file(dir *safefs.Dir, base, name string) error {
	source, err := dir.File(base)
	if err != nil {
		return err
	}
	defer source.Close()
	if source.Size > maxBytes-r.bytes {
		r.stop(name, "1 GiB")
		return nil
	}
	r.bytes += source.Size

	content, sum, err := r.hash(source)
	if err != nil {
		return err
	}
	if base == ".DS_Store" && bytes.HasPrefix(content, finderMagic) {
		r.listing.Unpinned = append(r.listing.Unpinned, name)
		return nil
	}
	file := File{Path: name, SHA256: hex.EncodeToString(sum), Size: source.Size, Executable: source.Executable}
	r.listing.Files = append(r.listing.Files, file)
	if r.visit != nil {
		r.visit(file, content)
	}
	return nil
}

// hash reads the file to its end and returns its first maxHeld bytes with the hash of all.
func (r *reader) hash(source *safefs.File) (content, sum []byte, err error) {
	held := int(min(source.Size, maxHeld))
	*r.buffer = slices.Grow((*r.buffer)[:0], held+1)
	// Asking for one byte more shows a file that has grown, without a second read.
	buffer := (*r.buffer)[:held+1]
	n, err := io.ReadAtLeast(source, buffer, max(held, 1))
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, nil, err
	}
	hash := sha256.New()
	hash.Write(buffer[:n])
	total := int64(n)
	if source.Size > maxHeld {
		rest, err := io.Copy(hash, io.LimitReader(source, source.Size-total+1))
		if err != nil {
			return nil, nil, err
		}
		total += rest
	}
	if total != source.Size {
		return nil, nil, errChanged
	}
	return buffer[:held:held], hash.Sum(nil), nil
}
