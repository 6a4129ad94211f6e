package atomicfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

const maxLinks = 40

// markers show that a folder is a project, a pack or a skill, whose links somebody else may have made.
var markers = []string{".git", ".skillvisa", "skills.lock.json", "SKILL.md", "skill.py"}

// Save is Write for a file that the user may have linked elsewhere, as into a repository of dot files.
// It writes where [Follow] leads.
func Save(path string, content []byte, perm fs.FileMode) error {
	target, err := Follow(path)
	if err != nil {
		return err
	}
	return Write(target, content, perm)
}

// Follow gives the real file that a write to path is meant for. It follows the user's own links, and fails at
// one that may have been planted: in a project, pack or skill, a link to a file, or to a folder outside it.
// projects adds to those that Follow finds by itself. To edit a file, lock the folder of the result.
func Follow(path string, projects ...string) (string, error) {
	here, err := workdir.Find("")
	whole := path
	if !filepath.IsAbs(path) {
		if err != nil {
			return "", err
		}
		// Join would drop a link that is followed by "..".
		whole = here.Dir + string(filepath.Separator) + path
	}
	f := follower{home: here.Home, projects: append(slices.Clip(projects), here.Project)}
	target, err := f.resolve(whole, true)
	if err != nil {
		return "", fmt.Errorf("cannot write %s: %w", path, err)
	}
	return target, nil
}

type follower struct {
	home     string
	projects []string
	links    int
}

func (f *follower) resolve(path string, isFile bool) (string, error) {
	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if name == "" {
		return filepath.Clean(path), nil
	}
	dir, err := f.resolve(dir, false)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	target, notLink := os.Readlink(path)
	if notLink != nil {
		return path, nil //nolint:nilerr // It is no link, or the write will report the fault.
	}
	if f.links++; f.links > maxLinks {
		return "", fmt.Errorf("the link %s leads in a circle; remove it", path)
	}
	if !filepath.IsAbs(target) {
		target = dir + string(filepath.Separator) + target
	}
	if target, err = f.resolve(target, isFile); err != nil {
		return "", err
	}
	owner := f.foreignFolder(dir)
	if owner == "" && isFile && isShared(dir) {
		owner = dir
	}
	staysInside := !isFile && workdir.Within(target, owner) && !workdir.Within(strings.ToLower(target), strings.ToLower(filepath.Join(owner, ".git")))
	if owner != "" && !staysInside {
		return "", fmt.Errorf("%s is a link to %s, which may have come with %s; remove the link, or name the real place if you mean it", path, target, owner)
	}
	return target, nil
}

// foreignFolder is the nearest project, pack or skill that holds dir, or "".
func (f *follower) foreignFolder(dir string) string {
	for ; dir != filepath.Dir(dir) && !workdir.Within(f.home, dir) && !f.isSettings(dir); dir = filepath.Dir(dir) {
		if slices.Contains(f.projects, dir) || slices.ContainsFunc(markers, func(name string) bool {
			_, err := os.Lstat(filepath.Join(dir, name))
			return err == nil
		}) {
			return dir
		}
	}
	return ""
}

// isSettings is true for folders such as ~/.claude and /etc, which stay their owner's when they are kept in git.
func (f *follower) isSettings(dir string) bool {
	parent := filepath.Dir(dir)
	return parent == f.home && strings.HasPrefix(filepath.Base(dir), ".") || parent == filepath.Join(f.home, ".config") || dir == "/etc"
}

// isShared is true for a folder such as /tmp, where anyone can put a link.
func isShared(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&fs.ModeSticky != 0 && dir != "/dev"
}
