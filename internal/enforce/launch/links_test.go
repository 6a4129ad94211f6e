//go:build unix

package launch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/collect/snapshot"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/lock"
)

func TestAScriptBehindALinkIsFoundProtectedAndCopiedAsJudged(t *testing.T) {
	top := testkit.Tree(t, map[string]string{"s/SKILL.md": "", "shared/a.sh": "judged", "other.sh": ""})
	testkit.Link(t, top, "s/lib", "../shared")
	testkit.Link(t, top, "s/CLAUDE.md", "SKILL.md")
	skill := &facts.Skill{Path: filepath.Join(top, "s")}
	listing := lock.ReadWithin(skill.Path, func() lock.Reach { return lock.Reach{Folders: []string{top}} }, nil)
	skill.Files, skill.Symlinks = listing.Files, listing.Links

	for file, want := range map[string]string{"s/lib/a.sh": "lib/a.sh", "s/SKILL.md": "SKILL.md", "other.sh": ""} {
		if got := listedName(skill, filepath.Join(top, file)); got != want {
			t.Errorf("%s is listed as %q, want %q", file, got, want)
		}
	}
	if !slices.Contains(ownPlaces(skill), filepath.Join(top, "shared")) {
		t.Error("the link's target is not protected")
	}
	copied := t.TempDir()
	if err := snapshot.Copy(skill, copied); err != nil || lock.Read(copied, nil).Digest() != listing.Copied().Digest() {
		t.Errorf("the copy differs: %v", err)
	}
	if err := os.WriteFile(filepath.Join(top, "shared/a.sh"), []byte("swapped"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := snapshot.Copy(skill, t.TempDir()); !errors.Is(err, snapshot.ErrChanged) {
		t.Errorf("a change behind the link gave %v", err)
	}
}
