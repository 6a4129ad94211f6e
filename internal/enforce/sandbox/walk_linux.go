//go:build linux && (amd64 || arm64)

package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is the kernel's own limit for one path.
const maxLinks = 40

// walker resolves paths as the kernel would, and remembers the links on the way so that a new root can have them too.
type walker struct {
	nodes map[string]node
	// links holds those on the way to the paths that real found.
	links map[string]string
}

type node struct {
	exists, folder bool
	// target is set for a link.
	target string
}

// route is the way to a path.
type route struct {
	// steps are the real paths of all the folders and links passed through, and of the end.
	steps []string
	// end is where the path leads, or would if it were made, or else the file or link that is in the way.
	end    string
	exists bool
}

func newWalker() *walker {
	return &walker{nodes: map[string]node{}, links: map[string]string{}}
}

func (w *walker) real(path string) (string, bool) {
	route := w.walk(path)
	if route.exists {
		for _, step := range route.steps {
			if target := w.nodes[step].target; target != "" {
				w.links[step] = target
			}
		}
	}
	return route.end, route.exists
}

func (w *walker) walk(path string) route {
	if !filepath.IsAbs(path) {
		return route{}
	}
	r := route{end: "/", exists: true}
	for rest, links := path, 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(r.end, name)
		found := w.look(next)
		r.steps, r.exists = append(r.steps, next), r.exists && found.exists
		if found.target != "" {
			links++
		}
		switch {
		case links > maxLinks, found.exists && !found.folder && found.target == "" && rest != "":
			return route{steps: r.steps, end: next}
		case found.target == "":
			r.end = next
		default:
			if filepath.IsAbs(found.target) {
				r.end = "/"
			}
			rest = strings.TrimSuffix(found.target+"/"+rest, "/")
		}
	}
	return r
}

func (w *walker) look(path string) node {
	found, known := w.nodes[path]
	if known {
		return found
	}
	if info, err := os.Lstat(path); err == nil {
		found = node{exists: true, folder: info.IsDir()}
		if info.Mode()&fs.ModeSymlink != 0 {
			found.target, _ = os.Readlink(path)
		}
	}
	w.nodes[path] = found
	return found
}
