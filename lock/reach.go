package lock

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

const (
	// maxHops is where Linux gives up on a chain of links.
	maxHops = 40
	// maxSteps bounds the names that are looked up for all of a skill's links.
	maxSteps = 500_000
)

// Reach says where a skill's links are followed to, besides its own folder.
type Reach struct {
	// Folders are real and absolute paths.
	Folders []string
	// Detours lets a chain of links pass through other places on its way.
	Detours bool
}

// ReachOf reaches what an earlier listing with these links did, and nothing else.
func ReachOf(links []Link) Reach {
	reach := Reach{Detours: true}
	for _, link := range links {
		if link.Leads == LeadsPinned {
			reach.Folders = append(reach.Folders, link.Resolved)
		}
	}
	return reach
}

// holder is the innermost of the folders that holds a real path, or "".
func (r Reach) holder(path string) (holder string) {
	for _, folder := range r.Folders {
		if len(folder) > len(holder) && workdir.Within(path, folder) {
			holder = folder
		}
	}
	return holder
}

// passes reports whether the way to a target may lead through a path that no folder holds.
func (r Reach) passes(path string) bool {
	if r.Detours {
		// What lies there differs from one process to the next.
		return !workdir.Within(path, "/proc") && !workdir.Within(path, "/dev") && !strings.HasPrefix(path, `\\`)
	}
	return slices.ContainsFunc(r.Folders, func(folder string) bool { return workdir.Within(folder, path) })
}

// neverListed reports whether a name can stand for files that the digest leaves out.
func neverListed(name string) bool {
	return slices.Contains([]string{".git", "__pycache__", ".ds_store"}, strings.ToLower(name))
}

// isPrivate reports whether a name is that of history or credentials, which lie in a project or among dotfiles but are no part of a skill.
func isPrivate(name string) bool {
	switch name = strings.ToLower(name); name {
	case ".git", ".hg", ".svn", ".jj", ".bzr", ".skillvisa", ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".npmrc",
		".pypirc", ".git-credentials", ".credentials.json", ".claude.json", "auth.json", "oauth_creds.json", "settings.local.json", ".env", ".envrc":
		return true
	case ".env.example", ".env.sample", ".env.template":
		return false
	}
	return strings.HasPrefix(name, ".env.")
}

// route is where a link leads.
type route struct {
	leads string
	// end is the real path of the target.
	end   string
	isDir bool
	// hops are the other links on the way, by their real paths.
	hops []Link
}

// resolve walks a link's target from the real folder dir, name by name as the kernel does, and opens nothing.
// The link is inside if no step leaves top.
func (r *reader) resolve(top, dir, target string) route {
	to := route{leads: LeadsInside, end: dir, isDir: true}
	var names []string
	climbs := 0 // how many of the names are ..
	push := func(target string) {
		if volume := filepath.VolumeName(target); volume != "" || target != "" && os.IsPathSeparator(target[0]) {
			to.leads, to.end, target = LeadsPinned, volume+string(filepath.Separator), target[len(volume):]
		}
		// Windows takes .. away before it looks at the disk.
		if runtime.GOOS == "windows" {
			target = filepath.Clean(target)
		}
		parts := strings.Split(filepath.ToSlash(target), "/")
		for _, part := range parts {
			if part == ".." {
				climbs++
			}
		}
		names = append(parts, names...)
	}
	for push(target); len(names) > 0; {
		name := names[0]
		if names = names[1:]; name == ".." {
			climbs--
		}
		dead := route{leads: LeadsNowhere}
		// Some programs take .. away before they look, and so get past what is missing.
		if name == ".." || climbs > 0 {
			dead.leads = LeadsOutside
		}
		if r.steps++; r.steps > maxSteps || !to.isDir {
			return dead
		}
		next := filepath.Join(to.end, name)
		inside, reached := workdir.Within(next, top), r.reach.holder(next) != ""
		switch {
		case !reached && !r.reach.passes(next):
			return route{leads: LeadsOutside}
		case neverListed(name), isPrivate(name) && !workdir.Within(next, r.top) && !workdir.Within(r.top, next):
			return route{leads: LeadsPrivate}
		case !inside:
			to.leads = LeadsPinned
		}
		info, err := os.Lstat(next)
		switch {
		case safefs.IsAbsent(err) && reached:
			return dead
		case err != nil:
			return route{leads: LeadsOutside}
		case info.Mode()&fs.ModeSymlink != 0:
			text, err := os.Readlink(next)
			if err != nil {
				return route{leads: LeadsOutside}
			}
			if to.hops = append(to.hops, Link{Path: next, Kind: "symlink", Target: text}); len(to.hops) > maxHops {
				return route{leads: LeadsNowhere}
			}
			push(text)
		case !info.IsDir() && !info.Mode().IsRegular():
			return route{leads: LeadsPrivate}
		default:
			to.end, to.isDir = next, info.IsDir()
		}
	}
	if r.reach.holder(to.end) == "" {
		return route{leads: LeadsOutside}
	}
	return to
}

// outside says more of a link that leaves the reach, by asking only whether its target exists.
func outside(link string) string {
	// On Windows, asking can open a connection to a share.
	if runtime.GOOS == "windows" {
		return LeadsOutside
	}
	end, err := filepath.EvalSymlinks(link)
	if safefs.IsAbsent(err) {
		return LeadsNowhereOutside
	}
	if bin := filepath.Dir(link); err == nil && filepath.Base(bin) == "bin" && isPython(link) && isPython(end) {
		program, err := os.Stat(end)
		if _, noConfig := os.Lstat(filepath.Join(bin, "..", "pyvenv.cfg")); noConfig == nil && err == nil && program.Mode().IsRegular() && program.Mode()&0o111 != 0 {
			return LeadsInterpreter
		}
	}
	return LeadsOutside
}

func isPython(path string) bool {
	matched, _ := regexp.MatchString(`^(python|pypy|𝜋thon)[0-9.]*t?$`, filepath.Base(path))
	return matched
}
