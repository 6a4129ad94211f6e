package gitsource

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/lock"
)

type files = map[string]string

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"https://example.com/acme/kit.git":             "https://example.com/acme/kit.git  kit",
		"https://example.com/acme/kit#release/2":       "https://example.com/acme/kit release/2 kit",
		"https://example.com/acme/kit.git@v2":          "https://example.com/acme/kit.git v2 kit",
		"https://example.com/@acme/kit":                "https://example.com/@acme/kit  kit",
		"https://me:p@ss@example.com/kit.git?token=1":  "https://example.com/kit.git  kit",
		"https://token@example.com/kit/":               "https://example.com/kit/  kit",
		"ssh://git:secret@example.com:22/kit.git@main": "ssh://git@example.com:22/kit.git main kit",
		"git@example.com:kit.git@v2":                   "git@example.com:kit.git v2 kit",
		"file:///srv/kit/.git":                         "file:///srv/kit/.git  kit",
		"work:acme/kit@release/2":                      "work:acme/kit release/2 kit",
		"work:kit@v1.2":                                "work:kit v1.2 kit",
		"https://me:pw@example.com:8443/kit@v1.x":      "https://example.com:8443/kit v1.x kit",
		"ssh://git@[::1]:22/kit@release/2":             "ssh://git@[::1]:22/kit release/2 kit",
		"no/such/folder":                               "path",
		`C:\packs\kit`:                                 "path",
		"ext::program":                                 "path",
		".":                                            "path",
		"https://example.com/kit#--option":             "error",
		"https://example.com/kit#a:refs/heads/b":       "error",
		"-option@example.com:kit":                      "error",
	} {
		got := "path"
		if source, err := Parse(text, ""); err != nil {
			got = "error"
		} else if source != nil {
			got = source.Public() + " " + source.Ref + " " + source.name()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	if source, err := Parse(".", "v2"); err != nil || !filepath.IsAbs(source.URL) || source.Ref != "v2" {
		t.Errorf("a folder with a ref: %+v, %v", source, err)
	}
	bare := testkit.Tree(t, files{"HEAD": "", "objects/x": "", "refs/x": ""})
	for text, ref := range map[string]string{bare: "", bare + "@v2": "v2", bare + "#v2": "v2"} {
		if source, err := Parse(text, ""); err != nil || source == nil || *source != (Source{bare, ref}) {
			t.Errorf("%s: %+v, %v", text, source, err)
		}
	}
	if _, err := Parse("file:///kit#v1", "v2"); err == nil {
		t.Error("two refs were accepted")
	}
}

func TestFoldersDoNotPassForRepositoriesNorTheReverse(t *testing.T) {
	for _, shown := range []string{"SKILL.md", "skills/lint/SKILL.md"} {
		if source, err := Parse(testkit.Tree(t, files{"HEAD": "", "objects/x": "", "refs/x": "", shown: ""}), ""); source != nil || err != nil {
			t.Errorf("a folder with %s was taken for a bare repository: %v", shown, err)
		}
	}
	if runtime.GOOS == "windows" {
		t.Skip("no name holds a colon on Windows")
	}
	t.Chdir(testkit.Tree(t, files{"https:/example.com/kit/SKILL.md": "", "git@example.com:kit/SKILL.md": ""}))
	for _, address := range []string{"https://example.com/kit", "git@example.com:kit"} {
		for _, ref := range []string{"", "v2"} {
			if source, err := Parse(address, ref); err != nil || source == nil || *source != (Source{address, ref}) {
				t.Errorf("%s at %q: %+v, %v", address, ref, source, err)
			}
		}
		if source, err := Parse("./"+address, ""); source != nil || err != nil {
			t.Errorf("./%s is not a folder: %+v, %v", address, source, err)
		}
	}
}

// newRepository makes a repository out of reach of the user's git settings, and a function that runs git in it.
func newRepository(t *testing.T, content files) (string, func(args ...string) string) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := testkit.Tree(t, content)
	git := func(args ...string) string {
		t.Helper()
		out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).Output()
		if err != nil {
			t.Fatalf("git %v: %v", args, err)
		}
		return strings.TrimSpace(string(out))
	}
	git("init", "-q", "-b", "main")
	git("add", "-A")
	git("commit", "-qm", "first")
	return dir, git
}

func fetch(t *testing.T, dir, ref string) *Tree {
	t.Helper()
	tree, err := Fetch(t.Context(), &Source{URL: dir, Ref: ref})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return tree
}

func TestEveryKindOfRefBecomesACommit(t *testing.T) {
	dir, git := newRepository(t, files{"SKILL.md": "first"})
	first := git("rev-parse", "HEAD")
	git("tag", "-am", "annotated", "v1")
	git("branch", "release/1")
	git("tag", "20260101")
	git("commit", "-q", "--allow-empty", "-m", "second")
	second := git("rev-parse", "HEAD")
	for ref, want := range map[string]string{"": second, "main": second, "v1": first, "release/1": first, "20260101": first, first: first, first[:12]: first} {
		if got := fetch(t, dir, ref).Commit; got != want {
			t.Errorf("%q is %s, want %s", ref, got, want)
		}
	}

	git("tag", "abcdef012")
	for ref, want := range map[string]string{"v9": "no such branch", "0000000a": "no such commit", "abcdef012": "named like a commit"} {
		if _, err := Fetch(t.Context(), &Source{URL: dir, Ref: ref}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", ref, err)
		}
	}
}

func TestFilesAreTheCommittedBytes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the fixture needs a shell, links and file modes")
	}
	content := files{
		"SKILL.md": "one\n$Id$\n", "run.sh": "two\n", "odd \"name\"\t.md": "", "left out.md": "three\n",
		".gitattributes": "* text ident filter=mark export-ignore\n*.bat eol=crlf\nlink eol=crlf\n", "a/run.bat": "$Id$\n",
	}
	dir, git := newRepository(t, content)
	testkit.Link(t, dir, "link", "SKILL.md")
	git("add", "link")
	git("update-index", "--chmod=+x", "run.sh")
	git("update-index", "--add", "--cacheinfo", "160000,"+git("rev-parse", "HEAD")+",vendor/lib")
	git("commit", "-qm", "second")

	home := testkit.Tree(t, nil)
	mark := filepath.Join(home, "ran")
	testkit.Write(t, home, files{"config": "[core]\nautocrlf = true\nhooksPath = " + home + "\n[filter \"mark\"]\nsmudge = touch " + mark + "; cat\n"})
	for _, hook := range []string{"post-checkout", "reference-transaction"} {
		if err := os.WriteFile(filepath.Join(home, hook), []byte("#!/bin/sh\ntouch "+mark+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	abbreviated := git("rev-parse", "--short=10", "HEAD")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "config"))
	tree := fetch(t, dir, abbreviated)

	content["a/run.bat"] = "$Id$\r\n"
	want := testkit.Tree(t, content)
	testkit.Link(t, want, "link", "SKILL.md")
	got := lock.Read(tree.Dir, nil)
	if changes := lock.Compare(lock.Read(want, nil).Hashes(), got.Hashes()).Summary(); changes != "" {
		t.Error(changes)
	}
	for _, file := range got.Files {
		if file.Executable != (file.Path == "run.sh") {
			t.Errorf("%s: executable is %v", file.Path, file.Executable)
		}
	}
	if _, err := os.Stat(mark); err == nil || !slices.Equal(tree.Submodules, []string{"vendor/lib"}) {
		t.Errorf("a hook or filter ran, or the submodules are %v", tree.Submodules)
	}
	// The same settings do act on an ordinary clone.
	git("clone", "-q", dir, filepath.Join(home, "clone"))
	if _, err := os.Stat(mark); err != nil {
		t.Error("the fixture's hooks and filter never run")
	}
}

func TestTreeListing(t *testing.T) {
	line := func(size, name string) string { return "100644 blob abc " + size + "\t" + name + "\x00" }
	for listing, ok := range map[string]bool{
		line("1", "a/b.md"): true, line("1", ".github/x"): true, "": true,
		line("1", "../x"): false, line("1", "/x"): false, line("1", "a/.GIT/config"): false, line("1", "a/./b"): false,
		line("-1", "x"): false, line("5000000000", "x"): false, strings.Repeat(line("0", "x"), maxFiles+1): false, "cut short": false,
	} {
		if _, _, err := parseTree(bufio.NewReader(strings.NewReader(listing))); (err == nil) != ok {
			t.Errorf("%.60q: %v", listing, err)
		}
	}
}

func FuzzTreeListing(f *testing.F) {
	f.Add("100644 blob abc 1\ta/b\x00120000 blob abc 1\tlink\x00160000 commit abc -\tlib\x00")
	f.Fuzz(func(t *testing.T, listing string) {
		blobs, _, _ := parseTree(bufio.NewReader(strings.NewReader(listing)))
		for _, blob := range blobs {
			if !filepath.IsLocal(blob.path) || blob.size < 0 {
				t.Fatalf("accepted %+v", blob)
			}
		}
	})
}
