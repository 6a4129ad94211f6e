package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

// describe lists skills by their paths below top, with a question mark after each placeholder.
func describe(skills []*Skill, top string) string {
	var paths []string
	for _, skill := range skills {
		path := relative(skill.Path, top)
		if (&facts.Skill{Problems: skill.Problems}).Unsearched() {
			path += "?"
		}
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return strings.Join(paths, " ")
}

func TestPartialSearchIsACandidateWhereverItCouldHideOne(t *testing.T) {
	files := map[string]string{
		"app/.claude/skills/top/SKILL.md":        skillNamed("alias"),
		"app/a/.claude/skills/near/SKILL.md":     skillNamed("near"),
		"app/a/b/c/.claude/skills/deep/SKILL.md": skillNamed("deep"),
		"app/a/b/c/.cursor/skills/top/SKILL.md":  skillNamed("top"),
	}
	const topSkill, nearSkill = "app/.claude/skills/top", "app/a/.claude/skills/near"
	for _, c := range []struct{ harness, name, whole, partial string }{
		{"claude", "top", topSkill, topSkill},
		{"claude", "a:near", nearSkill, nearSkill},
		{"claude", "simplify", "", ""},
		{"claude", "alias", topSkill, topSkill + " app?"},
		{"claude", "near", nearSkill, nearSkill + " app?"},
		{"claude", "deep", "app/a/b/c/.claude/skills/deep", "app?"},
		{"claude", "absent", "", "app?"},
		{"cursor", "top", topSkill + " app/a/b/c/.cursor/skills/top", topSkill + " app?"},
		{"cursor", "absent", "", "app?"},
		{"codex", "absent", "", ""},
	} {
		t.Run(c.harness+"/"+c.name, func(t *testing.T) {
			m, top := machineWith(t, c.harness, files)
			defer func(limit int) { maxRepositoryFolders = limit }(maxRepositoryFolders)
			for _, want := range []string{c.whole, c.partial} {
				skills, _ := m.ResolveID(c.name)
				found, err := m.Finder()(c.name)
				if got := describe(skills, top); got != want || found != (want != "") || err != nil {
					t.Errorf("with a limit of %d: got %q (found %v, %v), want %q", maxRepositoryFolders, got, found, err, want)
				}
				maxRepositoryFolders = 3
			}
			if got := describe(m.Survey().Skills(), top); strings.Contains(got, "app?") != (c.harness != "codex") {
				t.Errorf("the survey has %q", got)
			}
		})
	}
}

func TestFolderThatCannotBeListedCountsOnlyIfItCanBeEntered(t *testing.T) {
	m, top := machineWith(t, "claude", map[string]string{"app/data/.claude/skills/deep/SKILL.md": skillNamed("deep")})
	testkit.Unprivileged(t, top)
	data := filepath.Join(top, "app", "data")
	t.Cleanup(func() { _ = os.Chmod(data, 0o700) })
	for mode, want := range map[os.FileMode]string{0o700: "app/data/.claude/skills/deep", 0o100: "app/data?", 0: ""} {
		if err := os.Chmod(data, mode); err != nil {
			t.Fatal(err)
		}
		skills, _ := m.ResolveID("deep")
		if got, all := describe(skills, top), describe(m.Survey().Skills(), top); got != want || all != want {
			t.Errorf("mode %o: the name gives %q and the survey %q, want %q", mode, got, all, want)
		}
	}
}

func TestHookFindsSkillsInRemoteCorners(t *testing.T) {
	for harness, holder := range map[string]string{"claude": ".claude", "cursor": ".cursor"} {
		t.Run(harness, func(t *testing.T) {
			files, want := map[string]string{"app/module/.git": ""}, map[string]string{"absent": ""}
			// Claude Code has a built-in skill named review.
			for name, folder := range map[string]string{"review": "module", "dotted": ".tools", "rooted": "skills/web"} {
				want[name] = "app/" + folder + "/" + holder + "/skills/" + name
				files[want[name]+"/SKILL.md"] = skillNamed(name)
			}
			files["home/work/"+holder+"/skills/below/SKILL.md"] = skillNamed("below")
			m, top := machineWith(t, harness, files)
			expectLoads(t, m, top, want)
			if harness == "cursor" && (!m.InRoot(filepath.Join(top, want["review"])) || m.InRoot(filepath.Join(top, "app", "module"))) {
				t.Error("reads are not gated in just the nested root")
			}
			expectLoads(t, machineIn(t, filepath.Join(top, "home"), harness), top, map[string]string{"below": "home/work/" + holder + "/skills/below"})
		})
	}
}

func TestLookupThatLoadsNothingGetsAnErrorForAnUnsearchedPlace(t *testing.T) {
	m, _ := machineWith(t, "cursor", map[string]string{"app/.cursor/skills/top/SKILL.md": skillNamed("top"), "app/a/b/c": ""})
	if skills, err := m.Resolve("top"); err != nil || len(skills) != 1 {
		t.Fatalf("within the limit: %v, %v", skills, err)
	}
	defer func(limit int) { maxRepositoryFolders = limit }(maxRepositoryFolders)
	maxRepositoryFolders = 1
	if skills, err := m.Resolve("top"); err == nil || !strings.Contains(err.Error(), pastTheLimit) {
		t.Errorf("past the limit: %v, %v", skills, err)
	}
}

func TestFolderOfPluginsThatCannotBeListedIsUnsearched(t *testing.T) {
	m, top := machineWith(t, "", map[string]string{"home/.gemini/extensions/kit/README": "", "home/.codex/plugins/cache/shop/kit/1/README": ""})
	testkit.Unprivileged(t, top)
	if got := describe(m.Survey().Skills(), top); got != "" {
		t.Errorf("while they can be listed: %q", got)
	}
	for _, folder := range []string{"home/.gemini/extensions", "home/.codex/plugins/cache/shop"} {
		if err := os.Chmod(filepath.Join(top, folder), 0o100); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = os.Chmod(filepath.Join(top, folder), 0o700) })
	}
	if got := describe(machineIn(t, m.Dir, "").Survey().Skills(), top); got != "home/.codex/plugins/cache/shop? home/.gemini/extensions?" {
		t.Errorf("got %q", got)
	}
}
