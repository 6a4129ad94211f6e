//go:build unix

package lock_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/lock"
)

func linkedProject(t *testing.T) (top string, read func(func(lock.File, []byte)) *lock.Listing) {
	t.Helper()
	top = testkit.Tree(t, map[string]string{
		"secret": "SECRET", "app/.git/config": "SECRET", "app/.env": "SECRET", "app/shared/api.md": "api",
		"app/skills/s/SKILL.md": "skill", "app/skills/s/docs/a.md": "a", "app/skills/s/__pycache__/x.pyc": "SECRET",
	})
	reach := func() lock.Reach { return lock.Reach{Folders: []string{filepath.Join(top, "app")}} }
	return top, func(visit func(lock.File, []byte)) *lock.Listing {
		return lock.ReadWithin(filepath.Join(top, "app/skills/s"), reach, visit)
	}
}

func TestWhereLinksLead(t *testing.T) {
	for target, want := range map[string]string{
		"SKILL.md": lock.LeadsInside, "docs": lock.LeadsInside, ".": lock.LeadsInside, "docs/../SKILL.md": lock.LeadsInside,
		"../s/SKILL.md": lock.LeadsPinned, "../../shared": lock.LeadsPinned, "../../hop": lock.LeadsPinned, "TOP/app/shared/api.md": lock.LeadsPinned,
		"gone": lock.LeadsNowhere, "link": lock.LeadsNowhere, "SKILL.md/x": lock.LeadsNowhere,
		"../../../secret": lock.LeadsOutside, "TOP/secret": lock.LeadsOutside, "../../out": lock.LeadsOutside, "../../up/secret": lock.LeadsOutside,
		"../../../back": lock.LeadsOutside, "../../..": lock.LeadsOutside, "../../deep/../secret": lock.LeadsOutside,
		"../../../gone": lock.LeadsNowhereOutside, "gone/../../../../secret": lock.LeadsNowhereOutside,
		"../../.git/config": lock.LeadsPrivate, "../../.env": lock.LeadsPrivate, "__pycache__/x.pyc": lock.LeadsPrivate,
		"..": lock.LeadsAbove, "../..": lock.LeadsAbove,
	} {
		top, read := linkedProject(t)
		for name, to := range map[string]string{"app/hop": "shared/api.md", "app/out": "../secret", "app/up": "..", "app/deep": ".", "back": "app/shared"} {
			testkit.Link(t, top, name, to)
		}
		testkit.Link(t, top, "app/skills/s/link", strings.Replace(target, "TOP", top, 1))
		listing := read(func(file lock.File, content []byte) {
			if string(content) == "SECRET" {
				t.Errorf("%s: read a secret as %s", target, file.Path)
			}
		})
		if len(listing.Links) != 1 || listing.Links[0].Leads != want || len(listing.Gaps) > 0 {
			t.Errorf("%s: got %+v, want %s", target, listing, want)
		}
	}
}

func TestTheDigestCoversWhatIsBehindALink(t *testing.T) {
	top, read := linkedProject(t)
	testkit.Link(t, top, "app/skills/s/refs", "../../shared")
	testkit.Link(t, top, "app/skills/s/run.py", "docs/a.md")
	var seen []string
	before := read(func(file lock.File, _ []byte) { seen = append(seen, file.Path) })
	if want := []string{"SKILL.md", "docs/a.md", "refs/api.md", "run.py"}; !slices.Equal(seen, want) {
		t.Errorf("visited %v, want %v", seen, want)
	}
	// An approval from before links were followed has the digest that Read gives.
	if unfollowed := lock.Read(filepath.Join(top, "app/skills/s"), nil).Digest(); before.Digest() == unfollowed || before.Digest() == before.Copied().Digest() {
		t.Error("an approval of other content would hold")
	}
	if copied, ok := (lock.Approval{Digest: before.Digest(), Files: before.Hashes()}).OfCopy(); !ok || copied.Digest != before.Copied().Digest() {
		t.Error("the approval does not hold for a copy")
	}
	if _, ok := (lock.Approval{Digest: before.Copied().Digest(), Files: before.Hashes()}).OfCopy(); ok {
		t.Error("files that do not make up the digest were believed")
	}
	testkit.Write(t, top, map[string]string{"app/shared/api.md": "other"})
	if read(nil).Digest() == before.Digest() {
		t.Error("a change behind the link kept the digest")
	}
	testkit.Write(t, top, map[string]string{"app/shared/.env": "SECRET"})
	if gaps := read(nil).Gaps; len(gaps) != 1 || gaps[0].Path != "refs/.env" {
		t.Errorf("a credential in a linked folder gave %v", gaps)
	}
}

func TestTheSizeLimitHoldsBehindALink(t *testing.T) {
	top, read := linkedProject(t)
	testkit.Link(t, top, "app/skills/s/big", "../../shared/api.md")
	if err := os.Truncate(filepath.Join(top, "app/shared/api.md"), 2<<30); err != nil {
		t.Fatal(err)
	}
	if gaps := read(nil).Gaps; len(gaps) != 1 || gaps[0].Code != "limit" {
		t.Errorf("2 GiB gave %v", gaps)
	}
}

func TestLimitsHoldBehindLinks(t *testing.T) {
	top, read := linkedProject(t)
	testkit.Link(t, top, "app/skills/s/tree", "../../d0")
	for i := range 70 {
		testkit.Link(t, top, fmt.Sprintf("app/d%d/next", i), fmt.Sprintf("../d%d", i+1))
	}
	if gaps := read(nil).Gaps; len(gaps) != 1 || gaps[0].Code != "limit" {
		t.Errorf("70 levels gave %v", gaps)
	}
}
