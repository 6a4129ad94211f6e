package gitrepo

import (
	"crypto/sha256"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/lock"
)

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	tip := w.git("up", "config uploadpack.allowFilter true", "rev-parse HEAD")
	w.git("", "clone up loose", "clone UP packed", "clone --depth 1 UP shallow", "clone --filter=blob:none UP blobless",
		"clone --filter=tree:0 UP treeless", "clone --shared up shared", "clone --sparse UP sparse", "clone -c core.autocrlf=true up crlf", "init super", "init push")
	w.git("packed", "pack-refs --all", "worktree add ../linked", "worktree add ../relative")
	w.write("relative/.git", "gitdir: ../packed/.git/worktrees/relative\n")
	w.write("packed/.git/worktrees/relative/gitdir", "../../../../relative/.git\n")
	w.git("sparse", "sparse-checkout set "+skill)
	w.git("super", "submodule add UP sub", "submodule add UP thin")
	w.git("super/thin", "sparse-checkout set "+skill)
	w.git("push", "remote add origin UP", "fetch --depth=1 origin +"+tip+":refs/remotes/origin/main", "checkout -B main refs/remotes/origin/main")

	for _, dir := range strings.Fields("loose packed shallow blobless treeless shared sparse crlf linked relative super/sub super/thin push") {
		got := w.expect(dir, lint, "yes", "")
		equal(t, got, Answer{"yes", []string{"main", "HEAD"}, tip, "main", ""})
		r := w.open(dir + "/" + skill)
		equal(t, [2]string{r.Top, r.Doubt}, [2]string{w.path(dir), ""})
		w.write(dir+"/"+skill+"/SKILL.md", "edited\n")
		equal(t, w.expect(dir, lint, "no", "it differs from origin/main").Commit, tip)
	}
}

func TestWhatLinksDrawInIsCompared(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("up/shared/a.md", "a\n")
	w.write("up/shared/b.md", "b\n")
	if os.Symlink("shared/a.md", w.path("up/hop")) != nil {
		t.Skip("needs links")
	}
	w.must(os.Symlink(strings.Repeat("../", strings.Count(skill, "/")+1)+"hop", w.path("up/"+skill+"/api.md")))
	w.git("up", "add -A", "commit -m links")
	w.git("", "clone up same", "clone up edited", "clone up turned")
	w.write("edited/shared/a.md", "other\n")
	w.must(os.Remove(w.path("turned/hop")))
	w.must(os.Symlink("shared/b.md", w.path("turned/hop")))
	for dir, want := range map[string]string{"same": "yes", "edited": "no", "turned": "no"} {
		q, path := lint, w.path(dir+"/"+skill)
		q.Remote, q.Content = "origin", &Content{}
		q.Content.FinishAt(path, lock.ReadWithin(path, func() lock.Reach { return lock.Reach{Folders: []string{w.path(dir)}} }, q.Content.Add))
		equal(t, w.open(dir).Compare(q).Published, want)
	}
}

func TestHistory(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("", "clone up c", "clone --depth 1 UP shallow")
	two := w.git("c", "rev-parse HEAD")
	w.git("up", "checkout -b topic")
	draft := w.commit("up", skill+"/SKILL.md", "draft\n")
	w.commit("up", skill+"/SKILL.md", "three\n")
	merge := w.git("up", "checkout main", "merge --no-ff topic -m merge", "rev-parse HEAD")
	w.commit("up", skill+"/SKILL.md", "four\n")
	w.git("c", "fetch")

	equal(t, w.expect("c", lint, "yes", "").Commit, two)
	w.git("c", "checkout -b feature")
	w.commit("c", "other", "x")
	equal(t, w.expect("c", lint, "yes", "").Commit, two)
	w.write("c/"+skill+"/SKILL.md", "three\n")
	equal(t, w.expect("c", lint, "yes", "").Commit, merge)
	// The first version is from before the branch point.
	own := w.commit("c", skill+"/SKILL.md", "one\n")
	equal(t, w.expect("c", lint, "no", ""), Answer{"no", nil, own, "feature", "it differs from origin/main"})
	w.expect("c", Query{Path: skill, From: w.git("c", "rev-parse "+two+"~")}, "yes", "")
	w.expect("c", Query{Path: skill, From: strings.Repeat("a", 40)}, "unknown", "commit aaaaaaaaaaaa is not in this clone")
	w.git("c", "checkout "+draft)
	w.expect("c", lint, "no", "")
	w.git("c", "checkout origin/main")
	w.expect("c", Query{Path: skill, From: "nonsense"}, "yes", "")
	w.write("c/skills/new/SKILL.md", "new")
	equal(t, w.expect("c", Query{Path: "skills/new"}, "no", "").Commit, "")

	w.git("shallow", "fetch --depth 1")
	w.expect("shallow", lint, "unknown", "shallow")
}

func TestRefs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("up", "checkout -b release/1")
	w.commit("up", skill+"/SKILL.md", "release\n")
	w.git("up", "tag -a v1 -m v1", "tag blob HEAD:commands/go.md", "checkout --detach main")
	pull := w.commit("up", skill+"/SKILL.md", "pull\n")
	w.git("up", "update-ref refs/pull/1/head HEAD", "checkout main")
	w.git("", "clone -b release/1 UP c", "init ci")
	all := Query{Path: skill, Refs: everyRef}

	w.expect("c", lint, "no", "")
	equal(t, w.expect("c", all, "yes", "").PublishedOn, []string{"release/1", "v1"})
	equal(t, w.expect("c", Query{Path: skill, Refs: func(name string) bool { return name == "v1" }}, "yes", "").Ref, "v1")
	w.git("c", "config --add remote.origin.fetch +refs/pull/*/head:refs/remotes/origin/pr/*", "fetch", "checkout origin/pr/1", "update-ref refs/tags/HEAD "+pull)
	w.expect("c", all, "no", "")
	w.git("c", "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/pr/1")
	w.expect("c", all, "unknown", "set-head")
	w.git("c", "remote set-head origin release/1", "checkout release/1")
	equal(t, w.expect("c", lint, "yes", "").PublishedOn, []string{"release/1", "HEAD"})

	w.git("", "clone up fork")
	w.commit("fork", skill+"/SKILL.md", "fork\n")
	w.git("fork", "tag v2", "branch -m master")
	w.git("c", "remote add fork ../fork", "fetch fork", "checkout -b mine fork/master")
	w.expect("c", Query{Path: skill, Remote: "fork"}, "yes", "")
	w.expect("c", all, "no", "")
	w.expect("c", Query{Path: skill, Remote: "none"}, "unknown", "no remote")

	w.git("ci", "remote add origin UP", "fetch --depth=1 origin +"+pull+":refs/remotes/pull/1/merge", "checkout refs/remotes/pull/1/merge")
	w.expect("ci", all, "unknown", "origin/main is not in this clone; fetch it")
	w.git("ci", "fetch --unshallow origin")
	w.expect("ci", all, "no", "")
	w.expect("ci", Query{Path: "commands/go.md"}, "yes", "")
}

func TestContent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	large := strings.Repeat("x", 16<<20+1)
	w.write("up/lfs/model", fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(large)), len(large)))
	w.write("up/large/model", large[1:])
	w.write("up/nested/SKILL.md", "x")
	w.write("up/"+skill+"/__pycache__/a.pyc", "old")
	if os.Symlink("SKILL.md", w.path("up/"+skill+"/link")) != nil {
		t.Skip("links cannot be made")
	}
	w.git("up", "add -A", "update-index --add --cacheinfo 160000,"+strings.Repeat("1", 40)+",nested/sub", "commit -m more")
	w.git("", "clone up c")
	at := "c/" + skill + "/"

	for _, c := range []struct{ name, content, want string }{
		{"scripts/run.sh", "a\nb\n", "yes"}, {"scripts/run.sh", "a\r\nb\r\n", "yes"}, {"scripts/run.sh", "a\r\nb\n", "no"},
		{"__pycache__/a.pyc", "new", "yes"}, {".DS_Store", "\x00\x00\x00\x01Bud1", "yes"}, {".DS_Store", "text", "no"},
		{"extra", "", "no"}, {"link", "SKILL.md", "no"}, {"scripts", "a\nb\n", "no"},
	} {
		w.write(at+c.name, c.content)
		w.expect("c", lint, c.want, "")
		w.git("c", "clean -fd", "checkout -f")
	}
	w.must(os.Chmod(w.path(at+"SKILL.md"), 0o755))
	w.expect("c", lint, "yes", "")
	w.must(os.Remove(w.path(at + "link")))
	w.expect("c", lint, "no", "")
	w.must(os.Symlink("scripts", w.path(at+"link")))
	w.expect("c", lint, "no", "")

	w.write("c/commands/go.md", "stop\n")
	w.expect("c", Query{Path: "commands/go.md"}, "no", "")
	w.write("c/lfs/model", large)
	w.expect("c", Query{Path: "lfs"}, "yes", "")
	w.write("c/large/model", large)
	w.expect("c", Query{Path: "large"}, "unknown", "model is too large")
	w.expect("c", Query{Path: "nested"}, "no", "")
	w.write("c/nested/sub/file", "x")
	w.expect("c", Query{Path: "nested"}, "unknown", "sub is a submodule")
	w.expect("c", Query{Path: "gone"}, "unknown", "could be read")
	equal(t, w.open("c").Compare(Query{Remote: "origin"}).Published, "unknown")
}

func TestWholeRepositoryAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("", "clone UP c")
	var cache Cache
	defer cache.Close()
	content := w.content("c")
	parallel.ForEach(16, func(int) {
		equal(t, cache.Enclosing(w.path("c")).Compare(Query{Remote: "origin", Content: content}).Published, "yes")
	})
	equal(t, len(cache.repos), 1)
}

func TestRemotes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	equal(t, w.open("up").Remotes, nil)
	w.git("up", "remote add a A", "remote set-url --add a second", "config url.evil.insteadOf A", "config include.path ../more",
		"config branch.main.description caf\xe9", `config alias.x !f(){"\d";#}`, `config core.editor C:\bin\ed`)
	w.write("up/more", "[remote \"origin\"]\nurl = included\n")
	equal(t, w.open("up").Remotes, []Remote{{"a", "A", true}})
	w.git("up", "remote add b B")
	equal(t, w.open("up").Remotes, []Remote{{"a", "A", false}, {"b", "B", false}})
	w.git("up", "config branch.main.remote b")
	equal(t, w.open("up").Remotes, []Remote{{"b", "B", true}, {"a", "A", false}})
	w.git("up", "config remote.origin.url O")
	w.write("up/.git/config", "\uFEFF"+strings.ReplaceAll(w.read("up/.git/config")+"[Color.Diff]\n\tmeta\n[x \"\"]\n\ty = 1 \\\n 2\n", "\n", "\r\n"))
	r := w.open("up")
	equal(t, r.Remotes, []Remote{{"origin", "O", true}, {"a", "A", false}, {"b", "B", false}})
	equal(t, r.Doubt, "")
}

func TestOtherFormats(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.git("", "init --object-format=sha256 SHA-256", "init reftable")
	for _, dir := range []string{"SHA-256", "reftable"} {
		w.git(dir, "remote add origin O")
		if dir == "reftable" {
			w.git(dir, "config extensions.refStorage reftable")
		}
		w.expect(dir, lint, "unknown", dir)
		equal(t, w.open(dir).Remotes, []Remote{{"origin", "O", true}})
		equal(t, w.open(dir).Tracks(w.path(dir+"/x")), true)
	}
}

func TestTracks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("", "init unborn")
	w.write("up/skills/new", "x")
	for name, want := range map[string]bool{"up": true, "up/skills": true, "up/commands/go.md": true, "up/skills/new": false, "up/commands/go.md/x": false, "unborn": false} {
		equal(t, fmt.Sprint(name, w.open("up").Tracks(w.path(name))), fmt.Sprint(name, want))
	}
	equal(t, w.open("unborn").Tracks(w.path("unborn/x")), false)
	w.write("up/.git/HEAD", "nonsense")
	equal(t, w.open("up").Tracks(w.path("up/skills/new")), true)
}
