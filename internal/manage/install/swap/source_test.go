//go:build unix

package swap

import (
	"testing"

	"github.com/skillvisa/skillvisa/lock"
)

func TestOtherSource(t *testing.T) {
	git := func(url string) lock.Receipt {
		return lock.Receipt{Source: url, Commit: "c", Path: "skills/lint", Digest: url}
	}
	folder := func(dir string) lock.Receipt { return lock.Receipt{Source: dir, Digest: dir} }
	for _, c := range []struct {
		old, fresh lock.Receipt
		same       bool
	}{
		{git("https://github.com/acme/kit"), git("git@github.com:Acme/kit.git"), true},
		{git("https://github.com/acme/kit"), git("https://github.com/other/kit"), false},
		{git("https://github.com/acme/kit"), git("https://github.com/other/../acme/kit"), false},
		{git("https://github.com/acme/kit"), folder("/x/kit/skills/lint"), false},
		{git("file:///x/kit"), git("/x/kit/.git"), true},
		{git("file:///x/kit"), git("file:///x/other"), false},
		{git("file:///x/kit"), folder("/x/kit/skills/lint"), true},
		{folder("../kit/lint"), folder("/x/kit/lint"), true},
		{folder("/x/kit-1.2/lint"), folder("/x/kit-v1.3/lint"), true},
		{folder("/x/kit/lint"), folder("/x/kit (1)/lint"), true},
		{folder("/x/acme/kit/lint"), folder("/x/other/kit/lint"), false},
		{folder("/x/kit/lint"), lock.Receipt{Source: "/y/lint", Digest: "/x/kit/lint"}, true},
		{lock.Receipt{Digest: "skillbelt's"}, folder("/x/kit/lint"), true},
	} {
		if err := otherSource("/x/root", "lint", c.old, c.fresh); (err == nil) != c.same {
			t.Errorf("%s, then %s: %v", c.old.Source, c.fresh.Source, err)
		}
	}
}
