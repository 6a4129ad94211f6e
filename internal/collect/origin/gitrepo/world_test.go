package gitrepo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/lock"
)

const skill = "skills/lint"

// world is a temporary folder with a repository "up", whose main branch has two versions of the skill.
type world struct {
	testing.TB
	root string
}

func emptyWorld(t testing.TB) world {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	return world{t, workdir.Real(t.TempDir())}
}

func newWorld(t testing.TB) world {
	w := emptyWorld(t)
	w.git("", "init -b main up")
	w.write("up/commands/go.md", "go\n")
	w.write("up/"+skill+"/scripts/run.sh", "a\nb\n")
	w.commit("up", skill+"/SKILL.md", "one\n")
	w.commit("up", skill+"/SKILL.md", "two\n")
	return w
}

func (w world) path(name string) string { return filepath.Join(w.root, name) }

// command splits its arguments at spaces. UP in them is the address of "up".
func (w world) command(dir, args string) *exec.Cmd {
	words := strings.Fields("-c user.name=a -c user.email=a@example.com -c protocol.file.allow=always -c maintenance.auto=false " + args)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "UP", "file://"+filepath.ToSlash(w.path("up")))
	}
	cmd := exec.Command("git", words...)
	cmd.Dir = w.path(dir)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.root, "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

// git runs commands and returns the output of the last.
func (w world) git(dir string, commands ...string) (last string) {
	w.Helper()
	for _, args := range commands {
		out, err := w.command(dir, args).CombinedOutput()
		if err != nil {
			w.Fatalf("git %s: %v\n%s", args, err, out)
		}
		last = strings.TrimSpace(string(out))
	}
	return last
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) write(name, content string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.RemoveAll(w.path(name)))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w world) read(name string) string {
	w.Helper()
	content, err := os.ReadFile(w.path(name))
	w.must(err)
	return string(content)
}

func (w world) commit(dir, name, content string) string {
	w.Helper()
	w.write(dir+"/"+name, content)
	return w.git(dir, "add -A", "commit -m change", "rev-parse HEAD")
}

func (w world) open(dir string) *Repo {
	cache := &Cache{}
	w.Cleanup(cache.Close)
	return cache.Enclosing(w.path(dir))
}

func (w world) content(name string) *Content {
	c := &Content{}
	c.Finish(lock.Read(w.path(name), c.Add))
	return c
}

// expect compares a clone's files at q.Path, and checks the verdict and a part of the reason.
func (w world) expect(dir string, q Query, published, reason string) Answer {
	w.Helper()
	if q.Remote == "" {
		q.Remote = "origin"
	}
	q.Content = w.content(dir + "/" + q.Path)
	got := w.open(dir).Compare(q)
	if got.Published != published || !strings.Contains(got.Reason, reason) || (got.Reason == "") != (published == "yes") {
		w.Errorf("%s: got %+v, want %s with %q", dir, got, published, reason)
	}
	return got
}

var lint = Query{Path: skill}

func everyRef(string) bool { return true }
