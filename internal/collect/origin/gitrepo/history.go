package gitrepo

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	// maxCommits bounds each walk.
	maxCommits = 10_000
	maxParents = 256
	// entryWork is about what a parsed entry takes in memory.
	entryWork = 48
)

var errTooFar = errors.New("the checkout is more than 10,000 commits from the published branch; update it")

// history parses and keeps commits, trees and walks, so that all skills of a clone share them.
type history struct {
	objects
	commits   map[plumbing.Hash]*commit
	trees     map[plumbing.Hash][]entry
	treeBytes int
	ancestry  map[*commit]*ancestry
	spans     map[[2]*commit]*span
}

type commit struct {
	id, tree plumbing.Hash
	parents  []plumbing.Hash
	time     int64
}

type kind uint8

const (
	absent kind = iota
	regular
	link
	folder
	submodule
)

type entry struct {
	name string
	kind kind
	id   plumbing.Hash
}

func (c *commit) root() entry { return entry{kind: folder, id: c.tree} }

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// commit returns the commit that id names, itself or through tags.
func (h *history) commit(id plumbing.Hash) (*commit, error) {
	if c := h.commits[id]; c != nil {
		return c, h.spend(0)
	}
	for at, tags := id, 0; tags < 16; tags++ {
		found, err := h.object(at)
		if err != nil {
			return nil, err
		}
		if found.kind == plumbing.CommitObject {
			c, err := parseCommit(at, found.data)
			if err == nil {
				put(&h.commits, id, c)
			}
			return c, err
		}
		if found.kind != plumbing.TagObject {
			return nil, errNotCommit
		}
		if at, _, err = cutID(found.data, "object "); err != nil {
			return nil, err
		}
	}
	return nil, errDamaged
}

var errNotCommit = errors.New("a ref of the clone names no commit")

// cutID takes a first line that is a key and an id.
func cutID(data []byte, key string) (id plumbing.Hash, rest []byte, err error) {
	line, rest, _ := bytes.Cut(data, []byte{'\n'})
	text, ok := bytes.CutPrefix(line, []byte(key))
	if !ok {
		return id, nil, errDamaged
	}
	id, err = parseID(string(text))
	return id, rest, err
}

// parseCommit takes the tree and parents only from where git does: the first lines.
func parseCommit(id plumbing.Hash, data []byte) (c *commit, err error) {
	c = &commit{id: id}
	if c.tree, data, err = cutID(data, "tree "); err != nil {
		return nil, err
	}
	for bytes.HasPrefix(data, []byte("parent ")) {
		if id, data, err = cutID(data, "parent "); err != nil || len(c.parents) == maxParents {
			return nil, errDamaged
		}
		c.parents = append(c.parents, id)
	}
	_, data, _ = bytes.Cut(data, []byte("\ncommitter "))
	line, _, _ := bytes.Cut(data, []byte{'\n'})
	seconds, _, _ := bytes.Cut(bytes.TrimSpace(line[bytes.LastIndexByte(line, '>')+1:]), []byte{' '})
	c.time, _ = strconv.ParseInt(string(seconds), 10, 64)
	return c, nil
}

// tree returns a tree's entries, sorted by name.
func (h *history) tree(id plumbing.Hash) ([]entry, error) {
	if entries, ok := h.trees[id]; ok {
		return entries, h.spend(0)
	}
	found, err := h.object(id)
	if err != nil {
		return nil, err
	}
	entries, ok := parseTree(string(found.data))
	if !ok || found.kind != plumbing.TreeObject {
		return nil, errDamaged
	}
	size := len(found.data) + len(entries)*entryWork
	if h.treeBytes += size; h.treeBytes > maxCached {
		h.trees, h.treeBytes = nil, size
	}
	put(&h.trees, id, entries)
	return entries, h.spend(size)
}

var kinds = map[uint64]kind{0o10: regular, 0o12: link, 0o04: folder, 0o16: submodule}

// parseTree refuses names that would let one tree be read in two ways.
func parseTree(data string) (entries []entry, ok bool) {
	for data != "" {
		header, rest, _ := strings.Cut(data, "\x00")
		text, name, _ := strings.Cut(header, " ")
		mode, err := strconv.ParseUint(text, 8, 32)
		e := entry{name: name, kind: kinds[mode>>12]}
		if err != nil || e.kind == absent || len(rest) < len(e.id) || name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, false
		}
		data = rest[copy(e.id[:], rest):]
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	unique := slices.CompactFunc(entries, func(a, b entry) bool { return a.name == b.name })
	return unique, len(unique) == len(entries)
}

// lookup returns what lies at a path below an entry, which may be absent.
func (h *history) lookup(at entry, path string) (entry, error) {
	for path != "" {
		if at.kind != folder {
			return entry{}, nil
		}
		entries, err := h.tree(at.id)
		var name string
		name, path, _ = strings.Cut(path, "/")
		i, found := slices.BinarySearchFunc(entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
		if err != nil || !found {
			return entry{}, err
		}
		// The name is dropped, since it would keep the whole tree in memory.
		at = entry{kind: entries[i].kind, id: entries[i].id}
	}
	return at, nil
}

// ancestry is a walk over one commit's ancestors, newest first, which goes only as far as it is asked.
type ancestry struct {
	seen  map[plumbing.Hash]bool
	queue []*commit // oldest first
}

// descends reports whether c is from or one of its ancestors. A wrong clock can hide that, which only lengthens a span.
func (h *history) descends(from, c *commit) (bool, error) {
	a := h.ancestry[from]
	if a == nil {
		a = &ancestry{seen: map[plumbing.Hash]bool{from.id: true}, queue: []*commit{from}}
		put(&h.ancestry, from, a)
	}
	for !a.seen[c.id] && len(a.queue) > 0 && a.queue[len(a.queue)-1].time >= c.time {
		if len(a.seen) > maxCommits {
			return false, errTooFar
		}
		newest := a.queue[len(a.queue)-1]
		a.queue = a.queue[:len(a.queue)-1]
		for _, id := range newest.parents {
			if a.seen[id] {
				continue
			}
			parent, err := h.commit(id)
			if err != nil && !errors.Is(err, errMissing) { // a shallow clone's history just ends
				a.queue = append(a.queue, newest)
				return false, err
			}
			if a.seen[id] = true; err == nil {
				i, _ := slices.BinarySearchFunc(a.queue, parent, func(x, y *commit) int { return cmp.Compare(x.time, y.time) })
				a.queue = slices.Insert(a.queue, i, parent)
			}
		}
	}
	return a.seen[c.id], nil
}

// span is a ref's chain of first parents, from its tip back to where a commit branched off.
type span struct {
	commits  []*commit
	err      error // why it ends early
	versions map[string]versions
}

func (h *history) span(tip, from *commit) *span {
	key := [2]*commit{tip, from}
	if s := h.spans[key]; s != nil {
		return s
	}
	s := &span{}
	for c := tip; s.err == nil; {
		s.commits = append(s.commits, c)
		var reached bool
		if reached, s.err = h.descends(from, c); reached || s.err != nil || len(c.parents) == 0 {
			break
		}
		if c, s.err = h.commit(c.parents[0]); len(s.commits) > maxCommits {
			s.err = errTooFar
		}
	}
	put(&h.spans, key, s)
	return s
}

// versions are the different things that one path has been in a span, each with the newest commit to hold it.
type versions struct {
	list []version
	err  error // why some are missing
}

type version struct {
	entry
	commit *commit
}

// versions derives a path's versions from those of its folder, which its neighbours share.
func (h *history) versions(s *span, path string) versions {
	if v, ok := s.versions[path]; ok {
		return v
	}
	var above versions
	slash := strings.LastIndexByte(path, '/')
	if path != "" {
		above = h.versions(s, path[:max(slash, 0)])
	} else {
		above.err = s.err
		for _, c := range s.commits {
			above.list = append(above.list, version{c.root(), c})
		}
	}
	v, seen := versions{err: above.err}, map[entry]bool{}
	for _, parent := range above.list {
		e, err := h.lookup(parent.entry, path[slash+1:])
		if v.err = cmp.Or(v.err, err); e.kind != absent && !seen[e] {
			v.list, seen[e] = append(v.list, version{e, parent.commit}), true
		}
	}
	put(&s.versions, path, v)
	return v
}
