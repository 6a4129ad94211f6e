package swap

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

const victimVariable = "SKILLVISA_TEST_VICTIM"

// TestVictim is the process that TestKilledAtEveryStep starts. It kills itself after a number of steps.
func TestVictim(t *testing.T) {
	order := strings.SplitN(os.Getenv(victimVariable), ",", 3)
	if len(order) != 3 {
		t.Skip("started only by TestKilledAtEveryStep")
	}
	action, root := order[0], order[2]
	left, err := strconv.Atoi(order[1])
	must(t, err)
	reached = func() {
		if left--; left < 0 {
			fmt.Println("killed")
			self, _ := os.FindProcess(os.Getpid())
			must(t, self.Kill())
			select {}
		}
	}
	switch action {
	case "remove":
		err = Remove(t.Context(), root, "cat/lint", false)
	case "recover":
		err = Recover(t.Context(), root)
	case "update without exchange":
		exchange = func(*os.Root, string, string) error { return errors.ErrUnsupported }
		fallthrough
	default:
		_, err = Install(t.Context(), requestFor(t, root, "cat/lint", newSkill))
	}
	must(t, err)
}

func killedAfter(t *testing.T, action string, steps int, root string) bool {
	victim := exec.Command(os.Args[0], "-test.run=^TestVictim$")
	temp := t.TempDir()
	victim.Env = append(os.Environ(), fmt.Sprintf("%s=%s,%d,%s", victimVariable, action, steps, root), "TMPDIR="+temp, "TMP="+temp)
	out, err := victim.CombinedOutput()
	if err != nil && string(out) != "killed\n" {
		t.Fatalf("%v\n%s", err, out)
	}
	return err != nil
}

func TestKilledAtEveryStep(t *testing.T) {
	for action, c := range map[string]struct{ before, after files }{
		"install": {nil, newSkill}, "update": {oldSkill, newSkill}, "update without exchange": {oldSkill, newSkill}, "remove": {oldSkill, nil},
	} {
		t.Run(action, func(t *testing.T) {
			mayVanish := action != "update" || runtime.GOOS != "linux"
			seen := map[bool]bool{}
			for step := 0; ; step++ {
				root := t.TempDir()
				path := filepath.Join(root, "cat", "lint")
				if c.before != nil {
					install(t, root, "cat/lint", c.before, Installed)
				}
				if !killedAfter(t, action, step, root) {
					break
				}

				// Before any recovery the skill is whole, and no check finds it modified.
				check := pins.New("", "", nil).Start(path)
				listing := lock.Read(path, check.See)
				done := listing.Digest() == listingOf(t, c.after).Digest()
				if !done && listing.Digest() != listingOf(t, c.before).Digest() && (!mayVanish || len(listing.Gaps) == 0) {
					t.Fatalf("step %d leaves %+v", step, listing)
				}
				for _, pin := range check.Finish(&facts.Skill{}, listing) {
					if pin.Status == pins.Mismatch {
						t.Errorf("step %d leaves the pin %+v", step, pin)
					}
				}

				if found, err := pack.Search(root); err != nil || len(found.Skills) > 1 || len(found.Skills) == 1 && found.Skills[0].ID != "cat/lint" {
					t.Errorf("step %d leaves the skills %v, %v", step, found, err)
				}

				// Recovery may be killed as well.
				for again := 0; killedAfter(t, "recover", again, root); {
					again++
				}
				if seen[done] = true; done {
					expectSettled(t, root, "cat/lint", c.after)
				} else {
					expectSettled(t, root, "cat/lint", c.before)
				}
			}
			if len(seen) != 2 {
				t.Errorf("the kills did not fall on both sides of the swap: %v", seen)
			}
		})
	}
}
