//go:build unix

package gitrepo

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestPipes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("", "clone UP c")
	w.write("c/"+skill+"/SKILL.md", "edited\n")
	for _, pattern := range []string{".git", ".git/HEAD", ".git/config", ".git/packed-refs", ".git/refs/remotes/origin/HEAD", ".git/objects/pack/*.idx", ".git/objects/pack/*.pack"} {
		found, _ := filepath.Glob(w.path("c/" + pattern))
		w.must(os.Rename(found[0], w.path("aside")))
		w.must(syscall.Mkfifo(found[0], 0o644))
		w.expect("c", lint, "unknown", "")
		w.must(os.Remove(found[0]))
		w.must(os.Rename(w.path("aside"), found[0]))
	}
	w.write("c/.git/objects/info/alternates", ".\n../objects\n")
	w.expect("c", lint, "no", "")
}

func TestEnclosing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.must(os.Mkdir(w.path("up/skills/.git"), 0o755))
	equal(t, w.open("up/"+skill).Top, w.path("up/skills"))
	w.must(os.Chmod(w.path("up/skills/.git"), 0o755|os.ModeSticky))
	equal(t, w.open("up/"+skill).Top, w.path("up"))

	w.must(os.Symlink(w.path("up/.git"), w.path("up/commands/.git")))
	equal(t, w.open("up/commands").Doubt, "its .git leads to a repository that does not name this work tree")
	equal(t, w.open("up").Doubt, "")
	if os.Geteuid() == 0 && os.Chown(w.path("up/.git/config"), 4321, -1) == nil {
		equal(t, w.open("up").Doubt, "the clone belongs to another user")
	}
	w.must(os.Chmod(w.path("up"), 0o755|os.ModeSticky))
	if r := w.open("up/" + skill); r != nil && r.Top == w.path("up") {
		t.Error("a shared folder was taken for a repository")
	}
}
