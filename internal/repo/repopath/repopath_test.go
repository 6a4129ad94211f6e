package repopath

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestCleanAdmitsRelativePaths(t *testing.T) {
	for stored, want := range map[string]string{
		".": ".", "./": ".", "a/b/": "a/b", "./a//b": "a/b", "a/../b": "b", "..a/b..": "..a/b..", "my café": "my café",
	} {
		if got, err := Clean(stored); got != want || err != nil {
			t.Errorf("Clean(%q) = %q, %v; want %q", stored, got, err, want)
		}
	}
}

func TestCleanRefusesTheSameOnEverySystem(t *testing.T) {
	for stored, fault := range map[string]string{
		"": "is empty", "/srv": "is absolute", "//host/share": "is absolute", "C:/src": "drive path", "c:src": "drive path",
		`C:\src`: "backslash", `a\b`: "backslash", `\\host\share`: "backslash", "a\nb": "control character",
		"..": "climbs", "../a": "climbs", "a/../..": "climbs", "a/../../a": "climbs", ".. /a": "climbs",
	} {
		if _, err := Clean(stored); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("Clean(%q) = %v; want an error with %q", stored, err, fault)
		}
	}
}

func TestRealFollowsLinksOnlyInsideTheRoot(t *testing.T) {
	dir := testkit.Tree(t, map[string]string{"repo/src/file": "", "repo-other/file": ""})
	testkit.Link(t, dir, "alias", "repo")
	testkit.Link(t, dir, "repo/in", "src")
	testkit.Link(t, dir, "repo/out", "../repo-other")
	root := filepath.Join(dir, "alias")

	if got, err := Real(root, "in"); got != filepath.Join(dir, "repo", "src") || err != nil {
		t.Errorf("a link inside gives %q, %v", got, err)
	}
	if _, err := Real(root, "out"); !errors.Is(err, ErrOutside) {
		t.Errorf("a link to a sibling with the same prefix gives %v", err)
	}
}

func FuzzClean(f *testing.F) {
	for _, seed := range []string{"a/b", "../a", `a\..\..`, "C:", "a/./../.."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		cleaned, err := Clean(stored)
		if err != nil {
			return
		}
		if again, _ := Clean(cleaned); again != cleaned || strings.HasPrefix(cleaned+"/", "../") || cleaned[0] == '/' {
			t.Errorf("Clean(%q) = %q, and then %q", stored, cleaned, again)
		}
	})
}
