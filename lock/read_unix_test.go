//go:build unix

package lock_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/lock"
)

func TestWhatIsSwappedInMidReadIsNeitherFollowedNorWaitedOn(t *testing.T) {
	outside := testkit.Tree(t, map[string]string{"secret": "s"})
	for name, c := range map[string]struct {
		victim string
		swap   func(path string) error
	}{
		"pipe for a file":   {"b", func(path string) error { return syscall.Mkfifo(path, 0o600) }},
		"pipe for a folder": {"c", func(path string) error { return syscall.Mkfifo(path, 0o600) }},
		"link for a file":   {"b", func(path string) error { return os.Symlink(outside+"/secret", path) }},
		"link for a folder": {"c", func(path string) error { return os.Symlink(outside, path) }},
	} {
		dir := testkit.Tree(t, map[string]string{"a": "", "b": "", "c/d": ""})
		listing := lock.Read(dir, func(file lock.File, content []byte) {
			if string(content) == "s" {
				t.Errorf("%s: followed the link", name)
			}
			if victim := filepath.Join(dir, c.victim); file.Path == "a" && (os.RemoveAll(victim) != nil || c.swap(victim) != nil) {
				t.Fatalf("%s: cannot swap", name)
			}
		})
		if len(listing.Gaps) != 1 || listing.Gaps[0].Path != c.victim {
			t.Errorf("%s: gaps = %v", name, listing.Gaps)
		}
	}
}

func TestPipeIsListedUnopened(t *testing.T) {
	dir := testkit.Tree(t, nil)
	if err := syscall.Mkfifo(filepath.Join(dir, "p"), 0o600); err != nil {
		t.Fatal(err)
	}
	if links := lock.Read(dir, nil).Links; len(links) != 1 || links[0].Kind != "pipe" {
		t.Errorf("links = %v", links)
	}
}
