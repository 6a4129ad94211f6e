package hookinstall

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
)

func TestSitePackages(t *testing.T) {
	dir := testkit.Tree(t, map[string]string{
		"venv/lib/python3.12/site-packages/x": "", "venv/bin/python": "", "empty/x": "",
		"two/lib/python3.11/site-packages/x": "", "two/lib/python3.12/site-packages/x": "",
	})
	testkit.Link(t, dir, "venv/lib64", "lib")
	want := filepath.Join(dir, "venv", "lib", "python3.12", "site-packages")
	for _, given := range []string{"venv", "venv/bin/python", "venv/lib/python3.12/site-packages"} {
		if got, err := SitePackages(filepath.Join(dir, given)); got != want {
			t.Errorf("%s: got %s, %v", given, got, err)
		}
	}
	for _, given := range []string{"empty", "two", "missing"} {
		if got, err := SitePackages(filepath.Join(dir, given)); err == nil {
			t.Errorf("%s: got %s", given, got)
		}
	}
}

func guardIn(site string) Target {
	return Target{Harness: harness.Named("skillware"), Environment: site}
}

func TestGuardInstallsOnceAndLeavesNothing(t *testing.T) {
	site := filepath.Join(testkit.Tree(t, map[string]string{"site-packages/__pycache__/skillvisa_guard.cpython-312.pyc": "x"}), "site-packages")
	for _, want := range []int{2, 0} {
		plan, err := guardIn(site).Install(commandFor("skillware"))
		if apply(t, plan, err); len(plan.Changes) != want {
			t.Errorf("got %d changes, want %d", len(plan.Changes), want)
		}
	}
	if _, ok := parseStarter([]byte(read(t, filepath.Join("testdata", "v1", guardStarter)))); !ok {
		t.Error("the sample is not recognised")
	}
	plan, err := guardIn(site).Uninstall(commandFor("skillware"))
	apply(t, plan, err)
	if err := os.Remove(filepath.Join(site, "__pycache__")); err != nil {
		t.Error(err)
	}
	if left, _ := os.ReadDir(site); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
