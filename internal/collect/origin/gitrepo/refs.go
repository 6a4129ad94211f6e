package gitrepo

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

const (
	branchRefs = "refs/heads/"
	remoteRefs = "refs/remotes/"
	tagRefs    = "refs/tags/"

	maxPackedRefs = 64 << 20
	maxLooseRefs  = 100_000
)

var errNoRef = errors.New("no such ref")

// refs reads each ref once, so that a whole pass sees the same value.
type refs struct {
	own, common string // the work tree's own git folder, and the one that all work trees share
	values      map[string]refValue
	packed      []byte
}

// refValue is an id, or the ref that a symbolic one points to.
type refValue struct {
	id     plumbing.Hash
	target string
	err    error
}

func parseID(text string) (plumbing.Hash, error) {
	if !plumbing.IsHash(text) {
		return plumbing.ZeroHash, errDamaged
	}
	return plumbing.NewHash(text), nil
}

func (r *refs) get(name string) refValue {
	value, ok := r.values[name]
	if !ok {
		if r.values == nil {
			r.values = map[string]refValue{}
		}
		value = r.load(name)
		r.values[name] = value
	}
	return value
}

func (r *refs) load(name string) (value refValue) {
	path := filepath.Join(r.common, name)
	if name == "HEAD" {
		path = filepath.Join(r.own, name)
	} else if !strings.HasPrefix(name, "refs/") || !fs.ValidPath(name) || strings.ContainsAny(name, "\\: \n") {
		return refValue{err: errDamaged}
	}
	content, err := safefs.ReadFile(path, maxLine)
	if err != nil {
		if name != "HEAD" && (safefs.IsAbsent(err) || workdir.IsFolder(path)) {
			return r.loadPacked(name)
		}
		return refValue{err: fmt.Errorf("the clone's %s cannot be read: %w", name, safefs.Cause(err))}
	}
	text := strings.TrimSpace(string(content))
	if target, ok := strings.CutPrefix(text, "ref:"); ok && target != "" {
		return refValue{target: strings.TrimSpace(target)}
	}
	value.id, value.err = parseID(text)
	return value
}

func (r *refs) readPacked() error {
	if r.packed != nil {
		return nil
	}
	content, err := safefs.ReadFile(filepath.Join(r.common, "packed-refs"), maxPackedRefs)
	if safefs.IsAbsent(err) {
		content = []byte{}
	} else if err != nil {
		return fmt.Errorf("the clone's packed-refs cannot be read: %w", safefs.Cause(err))
	}
	r.packed = content
	return nil
}

// loadPacked searches the text, which is far quicker than parsing every line.
func (r *refs) loadPacked(name string) (value refValue) {
	if err := r.readPacked(); err != nil {
		return refValue{err: err}
	}
	end := bytes.Index(r.packed, []byte(" "+name+"\n"))
	if end < 0 {
		return refValue{err: errNoRef}
	}
	start := bytes.LastIndexByte(r.packed[:end], '\n') + 1
	value.id, value.err = parseID(string(r.packed[start:end]))
	return value
}

// branch returns the branch that is checked out, or "".
func (r *refs) branch() string {
	if name, ok := strings.CutPrefix(r.get("HEAD").target, branchRefs); ok && name != ".invalid" { // reftable's stand-in
		return name
	}
	return ""
}

// head returns errNoRef on a branch that has no commit yet.
func (r *refs) head() (plumbing.Hash, error) {
	value := r.get("HEAD")
	for range 5 {
		if value.target == "" {
			return value.id, value.err
		}
		value = r.get(value.target)
	}
	return plumbing.ZeroHash, errDamaged
}

// list returns the sorted names of all remote-tracking refs and tags.
func (r *refs) list() ([]string, error) {
	loose := map[string]bool{}
	var names []string
	left := maxLooseRefs
	for todo := []string{remoteRefs, tagRefs}; len(todo) > 0; todo = todo[1:] {
		entries, err := safefs.List(filepath.Join(r.common, todo[0]), left)
		if err != nil && !safefs.IsAbsent(err) {
			return nil, fmt.Errorf("the clone's refs cannot be listed: %w", safefs.Cause(err))
		}
		left -= len(entries)
		for _, e := range entries {
			if name := todo[0] + e.Name; e.Type.IsDir() {
				todo = append(todo, name+"/")
			} else if !strings.HasSuffix(name, ".lock") {
				names, loose[name] = append(names, name), true
			}
		}
	}
	if err := r.readPacked(); err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(r.packed)) {
		text, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if !loose[name] && (strings.HasPrefix(name, remoteRefs) || strings.HasPrefix(name, tagRefs)) {
			names = append(names, name)
			if _, known := r.values[name]; !known {
				id, err := parseID(text)
				r.values[name] = refValue{id: id, err: err}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
