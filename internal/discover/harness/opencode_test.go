package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestOpenCodeSettings(t *testing.T) {
	const project, extra, cached = "app/opencode.json", "app/extra/added", "home/.cache/opencode/skills/fetched"
	t.Setenv("FOLDER", "extra")
	t.Setenv("PORT", "80")
	t.Setenv("TOKEN", "hunter2")
	t.Setenv("KEY", "two\nlines")
	for _, c := range []struct{ file, settings, want string }{
		{project, "\n// nothing yet\n", ""},
		{project, `{"skills": {"paths": ["{env:FOLDER}"]}, "server": {"port": {env:PORT}}}`, extra},
		{project, `{"skills": {"paths": ["{env:TOKEN}"]}}`, ""},
		{project, `{"skills": {"paths": ["{env:FOLDER}"]}, "apiKey": "{env:KEY}"}`, extra},
		{project, `{"port": {env:TOKEN}}`, project + "?"},
		{project, `{"skills": {"paths": ["{file:where}"]}}`, project + "?"},
		{project, `{"skills": {"urls": ["https://skills.test"]}}`, cached},
		{"home/.opencode/opencode.json", `{"skills": {"paths": ["extra"]}}`, extra},
	} {
		m, top := machineWith(t, "opencode", map[string]string{c.file: c.settings, extra + "/SKILL.md": skillNamed("added"), cached + "/SKILL.md": skillNamed("fetched")})
		if got := describe(m.Survey().Skills(), top); got != c.want {
			t.Errorf("%s: got %q, want %q", c.settings, got, c.want)
		}
		roots, unsearched := m.SurveyedRoots()
		for _, root := range roots {
			if shown := fmt.Sprint(*root, unsearched); strings.Contains(shown, "hunter2") {
				t.Errorf("%s: a variable's value shows in %s", c.settings, shown)
			}
		}
	}
}

func TestOpenCodeSearchesAllParentsOnlyOutsideARepository(t *testing.T) {
	m, top := machineWith(t, "opencode", map[string]string{".opencode/skills/above/SKILL.md": skillNamed("above"), "loose/a": ""})
	expectLoads(t, m, top, map[string]string{"above": ""})
	expectLoads(t, machineIn(t, filepath.Join(top, "loose"), "opencode"), top, map[string]string{"above": ".opencode/skills/above"})
}

func TestClosedFoldersNeitherDenyNorShowAVariable(t *testing.T) {
	t.Setenv("TOKEN", "hunter2")
	_, top := machineWith(t, "", map[string]string{
		".opencode/opencode.json": "{}", ".claude/skills/theirs/SKILL.md": "",
		"loose/opencode.json": `{"skills": {"paths": ["../.opencode/{env:TOKEN}"]}}`, "loose/.claude/skills/mine/SKILL.md": skillNamed("mine"),
	})
	testkit.Unprivileged(t, top)
	for _, folder := range []string{".opencode", ".claude"} {
		if err := os.Chmod(filepath.Join(top, folder), 0); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = os.Chmod(filepath.Join(top, folder), 0o700) })
	}
	if got := describe(machineIn(t, filepath.Join(top, "loose"), "").Survey().Skills(), top); got != "loose/.claude/skills/mine" {
		t.Errorf("got %q", got)
	}
}
