package atomicfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestSaveFollowsOnlyTheUsersOwnLinks(t *testing.T) {
	for _, c := range []struct {
		link, to, write string
		followed        bool
	}{
		{"home/.config/skillvisa/f", "home/dotfiles/f", "", true},
		{"home/.claude/skills/f", "home/dotfiles/f", "", true},
		{"home/out", "home/dotfiles", "/f", true},
		{"home/clone/out", "home/clone/docs", "/f", true},
		{"home/clone/f", "home/dotfiles/f", "", false},
		{"home/clone/f", "home/clone/docs/f", "", false},
		{"home/clone/out", "home/dotfiles", "/f", false},
		{"home/clone/out", "home/clone/.git", "/f", false},
		{"home/.claude/skills/lint/f", "home/dotfiles/f", "", false},
		{"home/here/f", "home/dotfiles/f", "", false},
		{"home/loop", "home/loop", "", false},
	} {
		top := testkit.Tree(t, map[string]string{
			"home/.git/f": "", "home/dotfiles/f": "old", "home/.claude/.git/f": "", "home/.claude/skills/lint/SKILL.md": "",
			"home/clone/.git/f": "old", "home/clone/docs/f": "old", "home/here/x": "",
		})
		t.Setenv("HOME", filepath.Join(top, "home"))
		t.Setenv("USERPROFILE", filepath.Join(top, "home"))
		// A home folder that is a repository has no projects but those with a .git of their own.
		if c.link == "home/here/f" {
			_ = os.RemoveAll(filepath.Join(top, "home", ".git"))
		}
		t.Chdir(filepath.Join(top, "home", "here"))
		testkit.Link(t, top, c.link, filepath.Join(top, c.to))

		err := Save(filepath.Join(top, c.link+c.write), []byte("new"), 0o644)
		got, _ := os.ReadFile(filepath.Join(top, c.to+c.write))
		_, linkErr := os.Readlink(filepath.Join(top, c.link))
		if (err == nil) != c.followed || (string(got) == "new") != c.followed || linkErr != nil {
			t.Errorf("%+v: the target holds %q, %v, %v", c, got, err, linkErr)
		}
	}
}
