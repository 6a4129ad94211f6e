package lock

import (
	"encoding/hex"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// branch is a real folder whose content is being listed under name: the skill's own, or one behind a link.
type branch struct {
	real, name string
	// from is the real folder that holds the link.
	from string
}

// alias is another name for a listed file, with the file's real path.
type alias struct{ name, real string }

func (r *reader) link(dir *safefs.Dir, entry safefs.Entry, name string, depth int) {
	link := Link{Path: name, Kind: "other"}
	switch {
	case entry.Type&fs.ModeSymlink != 0:
		var err error
		link.Kind = "symlink"
		if link.Target, err = dir.Readlink(entry.Name); err == nil {
			err = r.follow(&link, depth)
		}
		if err != nil {
			r.unreadable(name, err)
		}
	case entry.Type&fs.ModeNamedPipe != 0:
		link.Kind = "pipe"
	case entry.Type&fs.ModeSocket != 0:
		link.Kind = "socket"
	case entry.Type&fs.ModeDevice != 0:
		link.Kind = "device"
	}
	r.listing.Links = append(r.listing.Links, link)
}

// follow finds where a link leads, and lists what is there if that is within reach and not listed already.
func (r *reader) follow(link *Link, depth int) error {
	if r.branches == nil {
		top, err := filepath.Abs(r.top)
		if err != nil {
			return err
		}
		r.top, r.reach = workdir.Real(top), r.findReach()
		r.reach.Folders = append(slices.Clip(r.reach.Folders), r.top)
		r.branches = []branch{{real: r.top, from: r.top}}
	}
	in := r.branches[len(r.branches)-1]
	place := filepath.Join(in.real, strings.TrimPrefix(link.Path, in.name))
	from := filepath.Dir(place)
	to := r.resolve(in.real, from, link.Target)
	link.Leads = to.leads
	switch {
	case r.steps > maxSteps:
		r.stop(link.Path, "500,000 names in the targets of links")
	case to.leads == LeadsOutside:
		link.Leads = outside(place)
	case to.leads == LeadsInside:
		link.Resolved = path.Join(".", in.name, below(in.real, to.end))
		if !to.isDir {
			r.aliases = append(r.aliases, alias{link.Path, to.end})
		}
	case to.leads != LeadsPinned:
	case workdir.Within(from, to.end) || slices.ContainsFunc(r.branches, func(b branch) bool { return workdir.Within(b.from, to.end) }):
		link.Leads = LeadsAbove
	default:
		link.Resolved = to.end
		r.listing.Hops = append(r.listing.Hops, to.hops...)
		return r.pin(link.Path, from, to, depth)
	}
	return nil
}

// pin lists a link's target under the link's name.
func (r *reader) pin(name, from string, to route, depth int) error {
	if to.isDir && depth == maxDepth {
		r.stop(name, "64 levels")
		return nil
	}
	if !to.isDir {
		parent, err := r.open(filepath.Dir(to.end))
		if err != nil {
			return err
		}
		defer parent.Close()
		return r.file(parent, filepath.Base(to.end), name)
	}
	dir, err := r.open(to.end)
	if err != nil {
		return err
	}
	defer dir.Close()
	r.branches = append(r.branches, branch{to.end, name, from})
	r.folder(dir, name, depth+1)
	r.branches = r.branches[:len(r.branches)-1]
	return nil
}

// open opens a real folder. Within the reach it follows no link, so one that was swapped in since is an error.
func (r *reader) open(folder string) (*safefs.Dir, error) {
	start := folder
	for _, holder := range r.reach.Folders {
		if workdir.Within(start, holder) {
			start = holder
		}
	}
	dir, err := safefs.OpenDir(start)
	for name := range strings.FieldsFuncSeq(below(start, folder), func(c rune) bool { return c == '/' }) {
		if parent := dir; err == nil {
			dir, err = parent.Dir(name)
			_ = parent.Close()
		}
	}
	return dir, err
}

// visitAlias shows a file again under a link's name, since a name decides what is a manifest and in which language a script is run.
func (r *reader) visitAlias(a alias) error {
	file, listed := r.listing.File(a.name)
	if !listed {
		return errUnlisted
	}
	if r.bytes += file.Size; r.bytes > maxBytes {
		r.stop(a.name, "1 GiB")
	}
	if r.visit == nil || r.stopped {
		return nil
	}
	dir, err := r.open(filepath.Dir(a.real))
	if err != nil {
		return err
	}
	defer dir.Close()
	source, err := dir.File(filepath.Base(a.real))
	if err != nil {
		return err
	}
	defer source.Close()
	if source.Size != file.Size {
		return errChanged
	}
	content, sum, err := r.hash(source)
	if err != nil {
		return err
	}
	if hex.EncodeToString(sum) != file.SHA256 {
		return errChanged
	}
	file.Path = a.name
	r.visit(file, content)
	return nil
}

// below is the slash-separated way from a folder to a path in it.
func below(folder, path string) string {
	return strings.Trim(filepath.ToSlash(strings.TrimPrefix(path, folder)), "/")
}
