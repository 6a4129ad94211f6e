package swap

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

type files = map[string]string

var (
	oldSkill = files{"SKILL.md": "old", "scripts/stale.py": "old"}
	newSkill = files{"SKILL.md": "new", "scripts/fresh.py": "new", "notes.md": "new"}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listingOf(t *testing.T, content files) *lock.Listing {
	return lock.Read(testkit.Tree(t, content), nil)
}

func requestFor(t *testing.T, root, id string, content files) Request {
	listing := listingOf(t, content)
	return Request{
		Root: root, ID: id, Files: listing.Files,
		Receipt: lock.Receipt{Digest: listing.Digest(), Files: listing.Hashes()},
		Fill: func(dir string) error {
			for name, text := range content {
				testkit.Write(t, dir, files{name: text})
				reached()
			}
			return nil
		},
	}
}

func install(t *testing.T, root, id string, content files, want Outcome) {
	t.Helper()
	if got, err := Install(t.Context(), requestFor(t, root, id, content)); err != nil || got != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

// expectSettled checks that id holds just content, or nothing for nil, with its receipt and no work left over.
func expectSettled(t *testing.T, root, id string, content files) {
	t.Helper()
	receipts, err := lock.ReadReceipts(filepath.Join(root, lock.ReceiptFile))
	must(t, err)
	got, want := lock.Read(filepath.Join(root, id), nil), listingOf(t, content)
	if !maps.Equal(got.Hashes(), want.Hashes()) || !maps.Equal(receipts[id].Files, want.Hashes()) || (len(got.Gaps) > 0) != (content == nil) {
		t.Errorf("%s holds %v with the receipt %v, want %v", id, got, receipts[id], content)
	}
	if _, err := os.Lstat(filepath.Join(root, pack.WorkParent)); err == nil {
		t.Error("the work folder is left")
	}
}

// contentOf leaves out the file by which Windows locks a root.
func contentOf(root string) map[string]string {
	hashes := lock.Read(root, nil).Hashes()
	delete(hashes, ".skillvisa.lock")
	return hashes
}

func TestInstallReplacesWholeAndRemoveUndoes(t *testing.T) {
	root := filepath.Join(t.TempDir(), "made")
	install(t, root, "cat/lint", oldSkill, Installed)
	install(t, root, "cat/lint", oldSkill, Unchanged)
	testkit.Write(t, root, files{"cat/lint/scripts/__pycache__/stale.pyc": "cache"})
	install(t, root, "cat/lint", oldSkill, Updated)
	install(t, root, "cat/lint", newSkill, Updated)
	expectSettled(t, root, "cat/lint", newSkill)

	must(t, Remove(t.Context(), root, "cat/lint", false))
	expectSettled(t, root, "cat", nil)
	expectSettled(t, root, "cat/lint", nil)
}

func TestLocalWorkIsLostOnlyByForce(t *testing.T) {
	for want, prepare := range map[string]func(t *testing.T, root string){
		"has local edits (changed SKILL.md)": func(t *testing.T, root string) {
			install(t, root, "lint", oldSkill, Installed)
			testkit.Write(t, root, files{"lint/SKILL.md": "mine"})
		},
		"is a git clone": func(t *testing.T, root string) {
			install(t, root, "lint", oldSkill, Installed)
			testkit.Write(t, root, files{"lint/.git/HEAD": "mine"})
		},
		"has no receipt": func(t *testing.T, root string) { testkit.Write(t, root, files{"lint/SKILL.md": "mine"}) },
		"is a link":      func(t *testing.T, root string) { testkit.Link(t, root, "lint", "target") },
	} {
		for _, action := range []string{"install", "remove"} {
			t.Run(action+" "+want, func(t *testing.T) {
				root := testkit.Tree(t, files{"target/SKILL.md": "linked"})
				prepare(t, root)
				before := contentOf(root)
				request, result := requestFor(t, root, "lint", newSkill), newSkill
				check := func() error { return Check(t.Context(), request) }
				act := func() error { _, err := Install(t.Context(), request); return err }
				if action == "remove" {
					check = func() error { return CheckRemove(t.Context(), root, "lint", request.Force) }
					act, result = func() error { return Remove(t.Context(), root, "lint", request.Force) }, nil
				}
				for _, err := range []error{check(), act()} {
					if conflict, ok := errors.AsType[*Conflict](err); !ok || !strings.HasPrefix(conflict.Reason, want) {
						t.Errorf("got %v", err)
					}
				}
				if !maps.Equal(contentOf(root), before) {
					t.Error("a refusal changed the folder")
				}
				request.Force = true
				must(t, errors.Join(check(), act()))
				expectSettled(t, root, "lint", result)
				if !pack.IsSkill(filepath.Join(root, "target")) {
					t.Error("the link's target was touched")
				}
			})
		}
	}
}

func TestEqualCopyWithoutReceiptIsAdopted(t *testing.T) {
	root := testkit.Tree(t, files{"lint/SKILL.md": "same"})
	install(t, root, "lint", files{"SKILL.md": "same"}, Unchanged)
	expectSettled(t, root, "lint", files{"SKILL.md": "same"})
}

func TestForceHasLimits(t *testing.T) {
	dir := testkit.Tree(t, files{"root/cat/other/skill.py": "x", "root/outer/SKILL.md": "x", "outside/kept": "x", "corrupt/.skillbelt.json": "{"})
	testkit.Link(t, dir, "root/linked", "../outside")
	before := lock.Read(dir, nil).Digest()
	for _, target := range []string{"root:cat", "root:outer/inner", "root:linked/kept", "root:../outside", "root:.skillbelt.json", "root:" + pack.WorkParent, "corrupt:lint"} {
		root, id, _ := strings.Cut(target, ":")
		request := requestFor(t, filepath.Join(dir, root), id, newSkill)
		request.Force = true
		if _, err := Install(t.Context(), request); err == nil {
			t.Errorf("installed to %s", target)
		}
		if Remove(t.Context(), request.Root, id, true) == nil {
			t.Errorf("removed %s", target)
		}
	}
	if lock.Read(dir, nil).Digest() != before && runtime.GOOS != "windows" {
		t.Error("a refusal changed the folder")
	}
}

func TestRecoveryDeletesOnlyItsOwn(t *testing.T) {
	root := testkit.Tree(t, files{pack.WorkParent + "/planted/SKILL.md": "x", staged + "/SKILL.md": "half"})
	must(t, Recover(t.Context(), root))
	if found := contentOf(root); len(found) != 1 || found[pack.WorkParent+"/planted/SKILL.md"] == "" {
		t.Errorf("left %v", found)
	}

	root = testkit.Tree(t, files{".git/HEAD": "history"})
	testkit.Link(t, root, pack.WorkParent, ".")
	err := Recover(t.Context(), root)
	if _, statErr := os.Stat(filepath.Join(root, ".git", "HEAD")); err == nil || statErr != nil {
		t.Errorf("through a link: %v, %v", err, statErr)
	}
}

func TestFailedCopyLeavesTheOldSkill(t *testing.T) {
	root := t.TempDir()
	install(t, root, "lint", oldSkill, Installed)
	request := requestFor(t, root, "lint", newSkill)
	fill := request.Fill
	request.Fill = func(dir string) error { return errors.Join(fill(dir), context.Canceled) }
	if _, err := Install(t.Context(), request); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expectSettled(t, root, "lint", oldSkill)
}

func TestConcurrentInstallsLoseNoReceipt(t *testing.T) {
	root := t.TempDir()
	errs := make(chan error)
	for i := range 20 {
		request := requestFor(t, root, fmt.Sprint("skill-", i), newSkill)
		go func() { _, err := Install(t.Context(), request); errs <- err }()
	}
	for range 20 {
		must(t, <-errs)
	}
	for i := range 20 {
		expectSettled(t, root, fmt.Sprint("skill-", i), newSkill)
	}
}
