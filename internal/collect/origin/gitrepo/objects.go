package gitrepo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	gitsync "github.com/go-git/go-git/v5/utils/sync"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

const (
	maxObject     = 16 << 20
	maxDeltaDepth = 4095 // git's own limit
	maxObjectDirs = 16
	maxPacks      = 1024
	maxCached     = 32 << 20

	// Work is counted in bytes read or inflated, and each step counts as stepWork more.
	maxCallWork = 256 << 20
	maxPassWork = 2 << 30
	stepWork    = 256
)

var (
	errDamaged = errors.New("the clone is damaged; check it with git fsck")
	errMissing = errors.New("part of the history is not in this clone; fetch it")
	errTooMuch = errors.New("the clone's history is too large to search")
)

// objects reads loose and packed objects. go-git's own storage loads whole pack indexes, which
// takes too long for a hook, and does not check an object against its id.
type objects struct {
	root  string
	dirs  []string
	packs []*pack

	bases   map[packOffset]object
	cached  int
	scratch [window * idSize]byte

	callWork, passWork int64
}

type object struct {
	kind plumbing.ObjectType
	data []byte
}

type pack struct {
	path    string // without an extension
	index   *os.File
	fanout  [256]uint32
	data    *os.File
	scanner *packfile.Scanner
}

type packOffset struct {
	pack   *pack
	offset int64
}

// spend counts work, and fails once there has been too much.
func (o *objects) spend(work int) error {
	if o.callWork > maxCallWork || o.passWork > maxPassWork {
		return errTooMuch
	}
	o.callWork += int64(work) + stepWork
	o.passWork += int64(work) + stepWork
	return nil
}

// metered counts what is read, since a compressed stream can be endless and yield nothing.
type metered struct {
	file  *os.File
	meter *objects
}

func (m metered) ReadAt(buffer []byte, offset int64) (int, error) {
	if err := m.meter.spend(len(buffer)); err != nil {
		return 0, err
	}
	return m.file.ReadAt(buffer, offset)
}

func (o *objects) stream(file *os.File) io.ReadSeeker {
	return io.NewSectionReader(metered{file, o}, 0, math.MaxInt64)
}

// openRegular never waits on a pipe.
func openRegular(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, errDamaged
	}
	return file, nil
}

// open finds the packs, also in the folders that a shared clone borrows from.
func (o *objects) open() {
	o.dirs = []string{o.root}
	for i := 0; i < len(o.dirs); i++ {
		alternates, _ := safefs.ReadFile(filepath.Join(o.dirs[i], "info", "alternates"), maxLine)
		for line := range strings.Lines(string(alternates)) {
			dir := resolve(o.dirs[i], strings.TrimRight(line, "\r\n"))
			if dir != "" && len(o.dirs) < maxObjectDirs && !slices.Contains(o.dirs, dir) {
				o.dirs = append(o.dirs, dir)
			}
		}
		entries, _ := safefs.List(filepath.Join(o.dirs[i], "pack"), 8*maxPacks)
		for _, e := range entries {
			if name, ok := strings.CutSuffix(e.Name, ".idx"); ok && len(o.packs) < maxPacks {
				if p := openPack(filepath.Join(o.dirs[i], "pack", name)); p != nil {
					o.packs = append(o.packs, p)
				}
			}
		}
	}
}

func (o *objects) close() {
	for _, p := range o.packs {
		_, _ = p.index.Close(), p.data.Close()
	}
	o.dirs, o.packs, o.bases = nil, nil, nil
}

// object returns an object that hashes to id.
func (o *objects) object(id plumbing.Hash) (object, error) {
	if o.dirs == nil {
		o.open()
	}
	if err := o.spend(len(o.dirs)*stepWork + len(o.packs)); err != nil {
		return object{}, err
	}
	found, err := o.find(id)
	if over := o.spend(0); over != nil {
		return object{}, over
	}
	if errors.Is(err, errMissing) {
		return object{}, err
	}
	if err != nil || plumbing.ComputeHash(found.kind, found.data) != id {
		return object{}, errDamaged
	}
	return found, nil
}

func (o *objects) find(id plumbing.Hash) (object, error) {
	for i, p := range o.packs {
		offset, ok := o.search(p, id)
		if !ok {
			continue
		}
		if p.data == nil {
			file, err := openRegular(p.path + ".pack")
			if err != nil {
				continue
			}
			p.data, p.scanner = file, packfile.NewScanner(o.stream(file))
		}
		// The next object is likely in the same pack.
		o.packs[0], o.packs[i] = p, o.packs[0]
		return o.unpack(p, offset, 0)
	}
	name := id.String()
	for _, dir := range o.dirs {
		if file, err := openRegular(filepath.Join(dir, name[:2], name[2:])); err == nil {
			defer file.Close()
			return o.loose(file)
		}
	}
	return object{}, errMissing
}

// loose does without go-git's objfile, which reads a header of any length.
func (o *objects) loose(file *os.File) (object, error) {
	stream, err := gitsync.GetZlibReader(o.stream(file))
	if err != nil {
		return object{}, err
	}
	defer gitsync.PutZlibReader(stream)
	content, err := io.ReadAll(io.LimitReader(stream.Reader, maxObject))
	if err := errors.Join(err, o.spend(len(content))); err != nil {
		return object{}, err
	}
	header, data, _ := bytes.Cut(content, []byte{0})
	name, _, _ := bytes.Cut(header, []byte{' '})
	kind, err := plumbing.ParseObjectType(string(name))
	return object{kind, data}, err
}

func (o *objects) unpack(p *pack, offset int64, depth int) (object, error) {
	if found, ok := o.bases[packOffset{p, offset}]; ok {
		return found, o.spend(len(found.data))
	}
	header, err := p.scanner.SeekObjectHeader(offset)
	if err != nil || header.Length < 0 || header.Length > maxObject || depth > maxDeltaDepth {
		return object{}, errDamaged
	}
	if err := o.spend(int(header.Length)); err != nil {
		return object{}, err
	}
	// The scanner refuses to inflate past the length in the header.
	buffer := bytes.NewBuffer(make([]byte, 0, header.Length))
	if _, _, err := p.scanner.NextObject(buffer); err != nil {
		return object{}, err
	}
	found := object{header.Type, buffer.Bytes()}
	if header.Type.IsDelta() {
		if found, err = o.patch(p, header, found.data, depth); err != nil {
			return object{}, err
		}
	}
	if o.cached += len(found.data) + stepWork; o.bases == nil || o.cached > maxCached {
		o.bases, o.cached = map[packOffset]object{}, len(found.data)
	}
	o.bases[packOffset{p, offset}] = found
	return found, nil
}

func (o *objects) patch(p *pack, header *packfile.ObjectHeader, delta []byte, depth int) (object, error) {
	offset, ok := header.OffsetReference, true
	if header.Type == plumbing.REFDeltaObject {
		offset, ok = o.search(p, header.Reference)
	}
	// A delta starts with the sizes of its base and of its result.
	_, n := binary.Uvarint(delta)
	size, m := binary.Uvarint(delta[max(n, 0):])
	if !ok || n <= 0 || m <= 0 || size > maxObject {
		return object{}, errDamaged
	}
	base, err := o.unpack(p, offset, depth+1)
	if err != nil {
		return object{}, err
	}
	if err := o.spend(int(size)); err != nil {
		return object{}, err
	}
	data, err := packfile.PatchDelta(base.data, delta)
	return object{base.kind, data}, err
}

// An index of version 2 is a header, a fan-out table, and then tables of ids, checksums, offsets and large offsets.
const (
	indexHeader = "\xfftOc\x00\x00\x00\x02"
	indexIDs    = int64(len(indexHeader) + 256*4)
	idSize      = int64(len(plumbing.ZeroHash))
	window      = 128 // ids read at once
)

func openPack(path string) *pack {
	index, err := openRegular(path + ".idx")
	if err != nil {
		return nil
	}
	var start [indexIDs]byte
	if _, err := index.ReadAt(start[:], 0); err != nil || string(start[:len(indexHeader)]) != indexHeader {
		_ = index.Close()
		return nil
	}
	p := &pack{path: path, index: index}
	for i := range p.fanout {
		p.fanout[i] = binary.BigEndian.Uint32(start[len(indexHeader)+4*i:])
	}
	return p
}

// search looks an id up in the index, in place. A lying index can only lead to an object that fails its hash.
func (o *objects) search(p *pack, id plumbing.Hash) (int64, bool) {
	first, count := int64(0), int64(p.fanout[255])
	if id[0] > 0 {
		first = int64(p.fanout[id[0]-1])
	}
	read := func(offset, size int64) []byte {
		clear(o.scratch[:size])
		_, _ = metered{p.index, o}.ReadAt(o.scratch[:size], offset)
		return o.scratch[:size]
	}
	n := int64(p.fanout[id[0]]) - first
	if n <= 0 {
		return 0, false
	}
	// Ids are spread evenly, so one read around the expected place nearly always settles it.
	width := min(n, window)
	start := min(max(n*int64(binary.BigEndian.Uint16(id[1:]))>>16-window/2, 0), n-width)
	ids := read(indexIDs+(first+start)*idSize, width*idSize)
	at := func(i int64) []byte { return ids[i*idSize:][:idSize] }
	if (start == 0 || bytes.Compare(at(0), id[:]) <= 0) && (start+width == n || bytes.Compare(id[:], at(width-1)) <= 0) {
		first, n = first+start, width
	} else {
		at = func(i int64) []byte { return read(indexIDs+(first+i)*idSize, idSize) }
	}
	i, found := sort.Find(int(n), func(i int) int { return bytes.Compare(id[:], at(int64(i))) })
	if !found {
		return 0, false
	}
	offsets := indexIDs + count*(idSize+4)
	offset := int64(binary.BigEndian.Uint32(read(offsets+(first+int64(i))*4, 4)))
	if offset > math.MaxInt32 {
		offset = int64(binary.BigEndian.Uint64(read(offsets+count*4+(offset&math.MaxInt32)*8, 8)))
	}
	return offset, true
}
