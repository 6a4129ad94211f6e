package lock_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/lock"
)

var someHash = strings.Repeat("a", 64)

func contentOf(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func recordWith(t testing.TB, content string) string {
	t.Helper()
	return filepath.Join(testkit.Tree(t, map[string]string{"record.json": content}), "record.json")
}

// The sample was written by Node's JSON.stringify after an English Intl.Collator sort.
func TestLockIsWrittenAsJavaScriptWritesIt(t *testing.T) {
	digests := map[string]string{}
	for _, id := range []string{"lint", "Zeta", "a-b", "a_b", "ab", "a&b", "10", "9", "09", "été", "finance/wallet"} {
		digests[id] = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(id)))
	}
	path := filepath.Join(t.TempDir(), lock.LockFile)
	if err := lock.WriteLock(path, digests); err != nil {
		t.Fatal(err)
	}
	if got, want := contentOf(t, path), contentOf(t, "testdata/v1/skills.lock.json"); got != want {
		t.Errorf("wrote\n%s\nwant\n%s", got, want)
	}
	if got, err := lock.ReadLock(path); err != nil || !maps.Equal(got, digests) {
		t.Errorf("read back %v, %v", got, err)
	}
}

func TestReceiptsKeepWhatOthersWrote(t *testing.T) {
	sample := contentOf(t, "testdata/v1/skillbelt.json")
	path := recordWith(t, sample)
	receipts, err := lock.ReadReceipts(path)
	if err != nil {
		t.Fatal(err)
	}
	lint, foreign := receipts["lint"], receipts["foreign"]
	if lint.Ref != "v2" || lint.Path != "skills/lint" || len(lint.Files) != 1 || foreign.Digest != lint.Digest || foreign.Source != "" {
		t.Errorf("read %+v", receipts)
	}
	if err := lock.SetReceipt(path, "lint", nil); err != nil || strings.Contains(contentOf(t, path), "lint") {
		t.Fatalf("after forgetting: %v\n%s", err, contentOf(t, path))
	}
	if err := lock.SetReceipt(path, "lint", &lint); err != nil || contentOf(t, path) != sample {
		t.Errorf("after recording again: %v\n%s", err, contentOf(t, path))
	}
}

func TestReinstallKeepsUnknownKeysButNoStaleOrigin(t *testing.T) {
	path := recordWith(t, strings.Replace(contentOf(t, "testdata/v1/skillbelt.json"), `"ref": "v2",`, `"ref": "v2", "owner": "docs",`, 1))
	err := lock.SetReceipt(path, "lint", &lock.Receipt{Digest: "sha256:" + someHash, Source: "../kit"})
	if got := contentOf(t, path); err != nil || !strings.Contains(got, `"owner": "docs"`) || strings.Contains(got, "v2") {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestApprovalsSampleIsWrittenBackUnchanged(t *testing.T) {
	approvals, err := lock.ReadApprovals("testdata/v1/approvals.json")
	if err != nil || len(approvals) != 1 || approvals[0].By != "appsec" || approvals[0].Declared["net"][0] != "example.com" {
		t.Fatalf("read %+v, %v", approvals, err)
	}
	path := filepath.Join(t.TempDir(), "approvals.json")
	if err := lock.WriteApprovals(path, approvals); err != nil || contentOf(t, path) != contentOf(t, "testdata/v1/approvals.json") {
		t.Errorf("wrote %v\n%s", err, contentOf(t, path))
	}
}

var formats = map[string]struct {
	read  func(path string) (any, error)
	write func(path string) error
}{
	"skills.lock.json": {
		func(path string) (any, error) { return lock.ReadLock(path) },
		func(path string) error { return lock.WriteLock(path, map[string]string{"new": "sha256:" + someHash}) },
	},
	"skillbelt.json": {
		func(path string) (any, error) { return lock.ReadReceipts(path) },
		func(path string) error {
			return lock.SetReceipt(path, "new", &lock.Receipt{Digest: "sha256:" + someHash})
		},
	},
	"approvals.json": {
		func(path string) (any, error) {
			approvals, err := lock.ReadApprovals(path)
			for i := range approvals {
				approvals[i].Source = ""
			}
			return approvals, err
		},
		func(path string) error { return lock.WriteApprovals(path, nil) },
	},
}

func TestRecordsReadTheSameHoweverTheyAreSaved(t *testing.T) {
	for name, format := range formats {
		sample := contentOf(t, "testdata/v1/"+name)
		want, _ := format.read("testdata/v1/" + name)
		wide := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(sample)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		for form, content := range map[string]string{"BOM": "\ufeff" + sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "UTF-16": string(wide)} {
			path := recordWith(t, content)
			if got, err := format.read(path); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s with %s: %v, %v", name, form, got, err)
			}
			if err := format.write(path); err != nil {
				t.Errorf("%s with %s cannot be updated: %v", name, form, err)
			}
		}
	}
}

func TestCorruptRecordsAreNamedAndKept(t *testing.T) {
	for name, format := range formats {
		sample := contentOf(t, "testdata/v1/"+name)
		broken := []string{"", "null", "{}", "[]", sample[:len(sample)/2], sample + sample, "<<<<<<< HEAD\n" + sample, strings.ReplaceAll(sample, "sha256", "md5")}
		if name != "approvals.json" {
			broken = append(broken, `{"algorithm":"sha256","skills":{"a":null}}`, `{"algorithm":"sha256","skills":{"a":{"digest":7}}}`, `{"algorithm":"sha256","skills":{"a":"abc"}}`)
			for _, id := range []string{"../lint", "a/../../lint", "/lint", `..\\lint`, "C:lint", "", ".", "a//b", "lint/", `a\nb`} {
				broken = append(broken, strings.Replace(sample, `"lint"`, `"`+id+`"`, 1))
			}
		}
		for _, content := range broken {
			path := recordWith(t, content)
			if _, err := format.read(path); err == nil || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
				t.Errorf("%s: reading %q gave %v", name, content, err)
			}
			if err := format.write(path); err == nil || contentOf(t, path) != content {
				t.Errorf("%s: %q was overwritten", name, content)
			}
		}
	}
}

func TestDeadLinkIsNotAMissingRecord(t *testing.T) {
	dir := t.TempDir()
	testkit.Link(t, dir, "record.json", "gone.json")
	for name, format := range formats {
		if _, err := format.read(filepath.Join(dir, "record.json")); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCompareNamesEachKindOfChange(t *testing.T) {
	before := map[string]string{"same": "1", "edited": "2", "old": "3", "twin": "3", "gone": "4"}
	after := map[string]string{"same": "1", "edited": "9", "new": "3", "copy": "1"}
	if got, want := lock.Compare(before, after).Summary(), "added copy; changed edited; renamed old to new; removed gone, twin"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	many := map[string]string{"a": "", "b": "", "c": "", "d": "", "e": "", "f": "", "g": ""}
	if got := lock.Compare(nil, many).Summary(); got != "added a, b, c, d, e and 2 more" {
		t.Errorf("got %q", got)
	}
}

func TestApplyingChangesGivesTheNewFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	files := func() map[string]string {
		hashes := map[string]string{}
		for range random.IntN(8) {
			hashes[fmt.Sprint(random.IntN(8))] = fmt.Sprint(random.IntN(3))
		}
		return hashes
	}
	for range 500 {
		before, after := files(), files()
		changes, got := lock.Compare(before, after), maps.Clone(before)
		for _, rename := range changes.Renamed {
			got[rename.To] = before[rename.From]
			delete(got, rename.From)
		}
		for _, path := range changes.Removed {
			delete(got, path)
		}
		for _, path := range append(changes.Added, changes.Changed...) {
			got[path] = after[path]
		}
		if !maps.Equal(got, after) {
			t.Fatalf("%v to %v: %+v", before, after, changes)
		}
	}
}

// Whatever reads as a record can be updated, and then still reads.
func FuzzRecords(f *testing.F) {
	for name := range formats {
		f.Add(contentOf(f, "testdata/v1/"+name))
	}
	f.Fuzz(func(t *testing.T, content string) {
		for name, format := range formats {
			path := recordWith(t, content)
			if _, err := format.read(path); err != nil {
				continue
			}
			if err := format.write(path); err != nil && contentOf(t, path) != content {
				t.Fatalf("%s: a failed write changed the file: %v", name, err)
			}
			if _, err := format.read(path); err != nil {
				t.Fatalf("%s: no longer reads: %v", name, err)
			}
		}
	})
}
