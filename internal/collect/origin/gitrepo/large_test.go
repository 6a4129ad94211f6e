package gitrepo

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

const skills = 900

func skillText(i int) string { return fmt.Sprintf("skill %d\n", i) }

// largeWorld has a repository "c" with 900 skills. The last commit of origin/main changes the first of them.
// Each of the last changing commits alters another file.
func largeWorld(t testing.TB, commits, changing int) world {
	w := emptyWorld(t)
	w.git("", "init -b main c")
	var stream bytes.Buffer
	file := func(path, text string) { fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", path, len(text), text) }
	for i := range commits {
		fmt.Fprintf(&stream, "commit refs/remotes/origin/main\ncommitter a <a@example.com> %d +0000\ndata 0\n", 1_600_000_000+i)
		for s := 0; i == 0 && s < skills; s++ {
			file(fmt.Sprintf("skills/%d/SKILL.md", s), skillText(s))
		}
		if i >= commits-changing {
			file(fmt.Sprintf("src/%d", i%20), fmt.Sprint(i))
		}
	}
	file("skills/0/SKILL.md", "newer")
	cmd := w.command("c", "fast-import --quiet")
	cmd.Stdin = &stream
	w.must(cmd.Run())
	w.git("c", "remote add origin O")
	w.write("old/SKILL.md", skillText(0))
	w.write("new/SKILL.md", "newer")
	w.write("edited/SKILL.md", "edited")
	return w
}

func (w world) behind(n int) string { return w.git("c", fmt.Sprint("rev-parse origin/main~", n)) }

func TestLongHistory(t *testing.T) {
	t.Parallel()
	w := largeWorld(t, maxCommits+10, 0)
	ask := func(content string, behind int) Answer {
		return w.open("c").Compare(Query{Remote: "origin", Path: "skills/0", From: w.behind(behind), Content: w.content(content)})
	}
	equal(t, ask("edited", maxCommits-10).Published, "no")
	equal(t, ask("edited", maxCommits+5).Reason, errTooFar.Error())
	equal(t, ask("old", maxCommits+5).Published, "yes")

	// Both kinds of delta, in long chains.
	w = largeWorld(t, 200, 200)
	for _, offsets := range []string{"true", "false"} {
		w.git("c", "-c repack.useDeltaBaseOffset="+offsets+" repack -adf")
		equal(t, ask("edited", 100).Published, "no")
	}
}

// BenchmarkCold opens a repository of 100,000 commits and compares, as a hook does.
func BenchmarkCold(b *testing.B) {
	w := largeWorld(b, 100_000, 100_000)
	w.git("c", "repack -adf")
	run := func(name, content string, behind, count int, want string) {
		w.write("c/.git/refs/heads/main", w.behind(behind))
		q := Query{Remote: "origin", Content: w.content(content)}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				var cache Cache
				for i := range count {
					q.Path = fmt.Sprint("skills/", i)
					equal(b, cache.Enclosing(w.path("c/"+q.Path)).Compare(q).Published, want)
				}
				cache.Close()
			}
		})
	}
	for _, c := range []struct {
		content string
		behind  int
	}{{"new", 0}, {"edited", 0}, {"old", 10}, {"edited", 10}, {"old", 100}, {"edited", 100}, {"edited", 1000}} {
		run(fmt.Sprint(c.content, "/behind", c.behind), c.content, c.behind, 1, strings.NewReplacer("new", "yes", "old", "yes", "edited", "no").Replace(c.content))
	}
	run("900 edited/behind1000", "edited", 1000, skills, "no")
}
