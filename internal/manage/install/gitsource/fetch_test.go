package gitsource

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func configure(t *testing.T, settings string) {
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(testkit.Tree(t, files{"config": settings}), "config"))
}

func TestPublishedOn(t *testing.T) {
	dir, git := newRepository(t, files{"SKILL.md": "first"})
	commit := git("rev-parse", "HEAD")
	for _, ref := range []string{"heads/release/1", "tags/v1", "tags/HEAD", "pull/1/head", "remotes/fork/main", "heads/" + commit} {
		git("update-ref", "refs/"+ref, commit)
	}
	for ref, want := range map[string]string{
		"": "main HEAD", "main": "main HEAD", "refs/heads/main": "main HEAD", "release/1": "release/1", "tags/v1": "v1",
		"refs/tags/HEAD": "", "refs/pull/1/head": "", "pull/1/head": "", "fork/main": "", commit: "", commit[:12]: "",
	} {
		if got := strings.Join(fetch(t, dir, ref).PublishedOn, " "); got != want {
			t.Errorf("%q is published on %q, want %q", ref, got, want)
		}
	}
	git("tag", "main", commit)
	if got := strings.Join(fetch(t, dir, "main").PublishedOn, " "); got != "main" {
		t.Errorf("a tag named like the default branch is published on %q", got)
	}
}

func TestForbiddenProtocolsStayForbidden(t *testing.T) {
	dir, _ := newRepository(t, files{"SKILL.md": "first"})
	for settings, allowed := range map[string]bool{
		"[protocol \"file\"]\nallow = never\n":                           false,
		"[protocol]\nallow = never\n":                                    false,
		"[protocol]\nallow = never\n[protocol \"file\"]\nallow = user\n": true,
		"[protocol \"http\"]\nallow = never\n":                           true,
	} {
		configure(t, settings)
		if allowed {
			fetch(t, dir, "")
		} else if _, err := Fetch(t.Context(), &Source{URL: dir}); err == nil || !strings.Contains(err.Error(), "not allowed") {
			t.Errorf("%q: %v", settings, err)
		}
	}
}

func TestObjectFormatIsTheSources(t *testing.T) {
	for source, preferred := range map[string]string{"sha1": "sha256", "sha256": "sha1"} {
		t.Setenv("GIT_DEFAULT_HASH", source)
		dir, git := newRepository(t, files{"SKILL.md": "first"})
		want := git("rev-parse", "HEAD")
		t.Setenv("GIT_DEFAULT_HASH", preferred)
		configure(t, "[init]\ndefaultObjectFormat = "+preferred+"\n")
		if got := fetch(t, dir, "").Commit; got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestSettingsForOneRemoteApply(t *testing.T) {
	dir, _ := newRepository(t, files{"SKILL.md": "first"})
	included := testkit.Tree(t, files{"work": "[url \"" + filepath.ToSlash(dir) + "\"]\ninsteadOf = file:///acme/kit\n"})
	configure(t, "[includeIf \"hasconfig:remote.*.url:file:///acme/**\"]\npath = "+filepath.ToSlash(included)+"/work\n")
	fetch(t, "file:///acme/kit", "")
}

func TestSSHAlias(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for ssh needs a shell")
	}
	dir, _ := newRepository(t, files{"SKILL.md": "first"})
	t.Setenv("GIT_SSH_VARIANT", "simple")
	t.Setenv("GIT_SSH_COMMAND", `serve() { test "$1" = work && eval "$2"; }; serve`)
	source, err := Parse("work:"+dir+"#main", "")
	if err != nil || source == nil {
		t.Fatal(source, err)
	}
	fetch(t, source.URL, source.Ref)
}

func TestServerOfPlainFilesWithAPassword(t *testing.T) {
	dir, git := newRepository(t, files{"SKILL.md": "first"})
	git("update-server-info")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "AAA@BBB" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.FileServerFS(os.DirFS(dir)).ServeHTTP(w, r)
	}))
	defer server.Close()
	t.Setenv("GIT_TERMINAL_PROMPT", "0")
	t.Setenv("no_proxy", "*")
	host := server.Listener.Addr().String()

	source, err := Parse("http://me:AAA@BBB@"+host+"/.git", "")
	if err != nil || source.Public() != server.URL+"/.git" {
		t.Fatal(source, err)
	}
	if got := strings.Join(fetch(t, source.URL, "").PublishedOn, " "); got != "main HEAD" {
		t.Errorf("published on %q", got)
	}
	fetch(t, source.URL, git("rev-parse", "HEAD"))

	for _, user := range []string{"me:AAA@BBB", "me:AAA@BBB@CCC", "me:AAA@BBB#CCC", "me:AAA?BBB@CCC", "AAA@BBB", "AAA"} {
		source, err := Parse("http://"+user+"@"+host+"/missing?token=CCC", "")
		if err == nil {
			_, err = Fetch(t.Context(), source)
		}
		if err == nil || showsSecret(err.Error()) {
			t.Errorf("%s: %v", user, err)
		}
	}
}

func showsSecret(text string) bool {
	return strings.Contains(text, "AAA") || strings.Contains(text, "BBB") || strings.Contains(text, "CCC")
}

func TestUnclearPasswordsAreRefusedUnseen(t *testing.T) {
	for _, text := range []string{
		"https://me:AAA/BBB@host/kit", "https://me:AAA@BBB/CCC@host/kit", "https://me:12/AAA@example.com/kit",
		"me:AAA@BBB@example.com:kit", "me:AAA@BBB@example.com/kit", "https:/me:AAA@BBB@host/kit",
	} {
		if _, err := Parse(text, ""); err == nil || showsSecret(err.Error()) {
			t.Errorf("%s: %v", text, err)
		}
	}
	if source, err := Parse("ssh://git:AAA@BBB@example.com/kit", ""); err != nil || showsSecret(source.URL) {
		t.Errorf("ssh would be given a password: %v, %v", source, err)
	}
}
