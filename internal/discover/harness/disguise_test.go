package harness

import (
	"path/filepath"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestAPluginCannotHideBehindItsManifest(t *testing.T) {
	m, top := machineWith(t, "claude", map[string]string{
		"home/.claude/plugins/installed_plugins.json": `{"version": 1, "plugins": {"p@shop": {"installPath": "TOP/p"}}}`,
		"p/.claude-plugin/plugin.json": `{"name": "p", "Name": "other", "agents": 5, "skills": ["./more", 5], "commands": {
			"inline": {"content": "Hello"}, "about": {"source": "./README.md"}, "far": {"source": "../outside.md"}}}`,
		"p/skills/a/SKILL.md": "", "p/more/b/SKILL.md": "", "p/README.md": "", "outside.md": "",
		"app/.claude/skills/q/.claude-plugin/plugin.json": `{}`, "app/.claude/skills/q/commands/c.md": "",
		"app/.claude/commands/team/old/SKILL.md": "", "system/etc/claude-code/.claude/commands/policy.md": "",
	})
	expectLoads(t, m, top, map[string]string{
		"p:a": "p/skills/a", "p:b": "p/more/b", "other:a": "",
		"p:inline": "p/.claude-plugin/plugin.json", "p:about": "p/README.md", "p:far": "p/.claude-plugin/plugin.json",
		"q:c": "app/.claude/skills/q/commands/c.md", "q:none": "",
		"team:old": "app/.claude/commands/team/old/SKILL.md", "policy": "system/etc/claude-code/.claude/commands/policy.md",
	})
}

func TestClaudeSkillsInEverySubfolderAreFound(t *testing.T) {
	m, _ := machineWith(t, "claude", map[string]string{
		"app/module/.git": "gitdir: elsewhere", "app/module/.claude/skills/a/SKILL.md": "",
		"app/node_modules/p/.claude/skills/b/SKILL.md": "", "app/.tools/.claude/skills/c/SKILL.md": "",
		"app/skills/.claude/skills/d/SKILL.md": "", "app/.git/.claude/skills/e/SKILL.md": "",
	})
	for name, want := range map[string]string{"a": "external", "module:a": "external", "b": "external", "c": "project", "d": "project", "e": ""} {
		if got := tierOf(m, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	m.Repo = ""
	if got := tierOf(m, "c"); got != "external" {
		t.Errorf("outside a repository c is %q", got)
	}
}

func TestACommandDoesNotCoverASubfoldersSkill(t *testing.T) {
	m, top := machineWith(t, "claude", map[string]string{
		"app/web/.claude/skills/a/SKILL.md": "", "app/.claude/commands/web/a.md": "", "app/.claude/commands/web/b.md": "",
	})
	expectLoads(t, m, top, map[string]string{"web:a": "app/.claude/commands/web/a.md app/web/.claude/skills/a", "web:b": "app/.claude/commands/web/b.md"})
}

func tierOf(m *Machine, name string) string {
	if skills, _ := m.ResolveID(name); len(skills) > 0 {
		return skills[0].Tier
	}
	return ""
}

// again reads the machine's roots afresh for a harness, after the test changed a variable.
func again(t *testing.T, m *Machine, only string) *Machine {
	t.Helper()
	m, err := New(m.Place, only, nil)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAVariableDoesNotMakeALinkedSkillBundled(t *testing.T) {
	for folder, tiers := range map[string]map[string]string{
		"app/c": {"claude": "project", "copilot": "project", "codex": "project"},
		"c":     {"claude": "user", "copilot": "user", "codex": "bundled"},
	} {
		m, top := machineWith(t, "claude", map[string]string{folder + "/skills/.system/x/SKILL.md": skillNamed("x")})
		testkit.Link(t, top, "app/.claude/skills/x", "../../../"+folder+"/skills/.system/x")
		t.Setenv("CODEX_HOME", filepath.Join(top, folder))
		for only, want := range tiers {
			if got := tierOf(again(t, m, only), "x"); got != want {
				t.Errorf("in %s, for %s it is %q, want %s", folder, only, got, want)
			}
		}
	}
}

func TestAUserRootInsideTheProjectCoversNothing(t *testing.T) {
	m, top := machineWith(t, "claude", map[string]string{
		"app/.claude/skills/x/SKILL.md": "", "app/decoy/skills/x/SKILL.md": "", "home/.claude/skills/x/SKILL.md": "",
	})
	expectLoads(t, m, top, map[string]string{"x": "home/.claude/skills/x"})
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(top, "app", "decoy"))
	expectLoads(t, again(t, m, "claude"), top, map[string]string{"x": "app/.claude/skills/x app/decoy/skills/x"})
}

func TestCheckJudgesACopyThatALenientReaderLoads(t *testing.T) {
	for copied, want := range map[[2]string]int{
		{"y", "\xef\xbb\xbf" + skillNamed("x")}:       2,
		{"y", "---\nname: x\ndescription: [d\n---\n"}: 2,
		{"y", "---\nname: z\ndescription: [d\n---\n"}: 1,
		{"too/deep", skillNamed("x")}:                 1,
	} {
		m, _ := machineWith(t, "gemini", map[string]string{
			"home/.gemini/skills/x/SKILL.md": skillNamed("x"), "app/.gemini/skills/" + copied[0] + "/SKILL.md": copied[1],
		})
		if skills, err := m.Resolve("x"); len(skills) != want {
			t.Errorf("%q: got %d candidates, %v", copied, len(skills), err)
		}
	}
}

func TestEachOpenCodeSettingsFileNamesRoots(t *testing.T) {
	for _, file := range []string{"app/opencode.json", "app/opencode.jsonc", "app/.opencode/opencode.json", "home/.config/opencode/opencode.jsonc"} {
		files := map[string]string{"app/more/x/SKILL.md": skillNamed("x"), "app/less/y/SKILL.md": skillNamed("y")}
		files[file] = `{"skills": {"paths": ["more"], "Paths": ["less"]}, } // mine`
		m, top := machineWith(t, "opencode", files)
		expectLoads(t, m, top, map[string]string{"x": "app/more/x", "y": ""})
	}
}

func TestALookupFollowsALinkOutOfASkillAndAnInventoryDoesNot(t *testing.T) {
	for only, want := range map[string]string{"codex": "out/x", "cursor": "out/x", "opencode": "out/x", "copilot": "", "": ""} {
		m, top := machineWith(t, only, map[string]string{"app/.agents/skills/o/SKILL.md": skillNamed("o"), "out/x/SKILL.md": skillNamed("x")})
		testkit.Link(t, top, "app/.agents/skills/o/link", filepath.Join(top, "out"))
		testkit.Link(t, top, "out/loop", filepath.Join(top, "app/.agents/skills/o"))
		expectLoads(t, m, top, map[string]string{"x": want, "o": "app/.agents/skills/o"})
		if listed := m.Survey().Skills(); len(listed) != 1 {
			t.Errorf("%s lists %d skills", only, len(listed))
		}
	}
}
