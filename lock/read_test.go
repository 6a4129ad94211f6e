package lock_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/lock"
)

func digestOf(t *testing.T, files map[string]string) string {
	t.Helper()
	listing := lock.Read(testkit.Tree(t, files), nil)
	if len(listing.Gaps) > 0 {
		t.Fatalf("gaps: %v", listing.Gaps)
	}
	return listing.Digest()
}

func TestDigestIsTheHashOfTheSortedListing(t *testing.T) {
	// "." sorts before "/", and an emoji's surrogates before U+FF21.
	order := []string{".env", "B", "a.md", "a/b", "empty", "\U0001F600", "\uFF21"}
	files, text := map[string]string{}, ""
	for _, name := range order {
		files[name] = strings.TrimPrefix(name, "empty")
		text += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(files[name])), name)
	}
	if got, want := digestOf(t, files), fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))); got != want {
		t.Errorf("digest = %s, want %s", got, want)
	}
}

func TestOnlyWhatUseLeavesBehindIsUnpinned(t *testing.T) {
	clean := digestOf(t, map[string]string{"SKILL.md": "x"})
	for _, c := range []struct {
		name, content string
		unpinned      string
	}{
		{".git/HEAD", "ref", ".git"},
		{"lib/__pycache__/a.cpython-311.pyc", "code", "lib/__pycache__/a.cpython-311.pyc"},
		{".DS_Store", "\x00\x00\x00\x01Bud1...", ".DS_Store"},
		{".DS_Store", "#!/bin/sh", ""},
		{"__pycache__/a.py", "code", ""},
		{"loose.pyc", "code", ""},
		{"sub/.git/HEAD", "ref", ""},
	} {
		listing := lock.Read(testkit.Tree(t, map[string]string{"SKILL.md": "x", c.name: c.content}), nil)
		if got := strings.Join(listing.Unpinned, ","); got != c.unpinned || (listing.Digest() == clean) != (c.unpinned != "") {
			t.Errorf("%s: unpinned %q, digest kept: %v", c.name, got, listing.Digest() == clean)
		}
	}
}

func TestAnyChangeToACoveredFileChangesTheDigest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	dir := testkit.Tree(t, map[string]string{"SKILL.md": "start", "a/b": "start"})
	seen := map[string]bool{lock.Read(dir, nil).Digest(): true}
	for step := range 200 {
		files := lock.Read(dir, nil).Files
		file := files[random.IntN(len(files))]
		switch path := filepath.Join(dir, file.Path); random.IntN(3) {
		case 0:
			testkit.Write(t, dir, map[string]string{file.Path: fmt.Sprint("edit ", step)})
		case 1:
			testkit.Write(t, dir, map[string]string{fmt.Sprint("d", step%5, "/new", step): ""})
		case 2:
			if err := os.Rename(path, filepath.Join(dir, fmt.Sprint("moved", step))); err != nil {
				t.Fatal(err)
			}
		}
		digest := lock.Read(dir, nil).Digest()
		if seen[digest] {
			t.Fatalf("step %d left the digest as it once was", step)
		}
		seen[digest] = true
	}
}

func TestLinksAreListedAndPinnedButNotFollowed(t *testing.T) {
	outside := testkit.Tree(t, map[string]string{"secret": "s"})
	digests := map[string]bool{digestOf(t, map[string]string{"l": outside}): true}
	for target, leads := range map[string]string{outside: lock.LeadsOutside, filepath.Join(outside, "secret"): lock.LeadsOutside, "l": lock.LeadsNowhere} {
		dir := testkit.Tree(t, nil)
		testkit.Link(t, dir, "l", target)
		listing := lock.Read(dir, func(f lock.File, _ []byte) { t.Errorf("read %s", f.Path) })
		if want := []lock.Link{{Path: "l", Kind: "symlink", Target: target, Leads: leads}}; !slices.Equal(listing.Links, want) {
			t.Errorf("links = %v, want %v", listing.Links, want)
		}
		digests[listing.Digest()] = true
	}
	if len(digests) != 4 {
		t.Errorf("%d distinct digests, want 4", len(digests))
	}
}

func TestVisitSeesTheHashedBytes(t *testing.T) {
	dir := testkit.Tree(t, map[string]string{"a": "one", "b/c": strings.Repeat("two", 50_000), "d": ""})
	visits := 0
	lock.Read(dir, func(file lock.File, content []byte) {
		visits++
		if fmt.Sprintf("%x", sha256.Sum256(content)) != file.SHA256 {
			t.Errorf("%s: content is not what was hashed", file.Path)
		}
	})
	if visits != 3 {
		t.Errorf("%d visits, want 3", visits)
	}
}

func TestFilePastWhatIsHeldIsHashedWhole(t *testing.T) {
	content := strings.Repeat("x", 16<<20+5)
	listing := lock.Read(testkit.Tree(t, map[string]string{"big": content}), nil)
	if want := fmt.Sprintf("%x", sha256.Sum256([]byte(content))); len(listing.Files) != 1 || listing.Files[0].SHA256 != want {
		t.Errorf("listing = %+v", listing)
	}
}

func gapsOf(dir string) string {
	var text string
	for _, gap := range lock.Read(dir, nil).Gaps {
		text += gap.Code + " " + gap.Message
	}
	return text
}

func TestDepthLimitFromBothSides(t *testing.T) {
	for levels, want := range map[int]string{64: "", 65: "limit is past the limit of 64 levels per skill"} {
		if got := gapsOf(testkit.Tree(t, map[string]string{strings.Repeat("d/", levels) + "f": ""})); got != want {
			t.Errorf("%d levels: %q, want %q", levels, got, want)
		}
	}
}

func TestFileLimitFromBothSides(t *testing.T) {
	dir := testkit.Tree(t, map[string]string{"0": ""})
	for i := 1; i < 20_000; i++ {
		// Hard links are quick to make; every 1,000th is a new file, as Windows allows no more.
		name := filepath.Join(dir, fmt.Sprint(i))
		if i%1000 == 0 || os.Link(filepath.Join(dir, fmt.Sprint(i/1000*1000)), name) != nil {
			testkit.Write(t, dir, map[string]string{fmt.Sprint(i): ""})
		}
	}
	if got := gapsOf(dir); got != "" {
		t.Errorf("at the limit: %s", got)
	}
	testkit.Write(t, dir, map[string]string{"more": ""})
	if got := gapsOf(dir); !strings.Contains(got, "20,000 files") {
		t.Errorf("past the limit: %q", got)
	}
}

func TestHugeSparseFileIsRefusedUnread(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files are not sparse by default on Windows")
	}
	dir := testkit.Tree(t, map[string]string{"huge": ""})
	if err := os.Truncate(filepath.Join(dir, "huge"), 1<<30+1); err != nil {
		t.Fatal(err)
	}
	if got := gapsOf(dir); !strings.Contains(got, "1 GiB") {
		t.Errorf("gaps = %q", got)
	}
}

func TestNamesThatWouldForgeALineAreGaps(t *testing.T) {
	for _, name := range []string{"a\nb", "a\xffb"} {
		dir := testkit.Tree(t, nil)
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil || runtime.GOOS == "windows" {
			t.Skipf("this file system does not keep the name %q", name)
		}
		if got := gapsOf(dir); !strings.HasPrefix(got, "bad_name") {
			t.Errorf("%q: gaps = %q", name, got)
		}
	}
}
