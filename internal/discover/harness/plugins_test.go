package harness

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func skillNamed(name string) string {
	return "---\nname: " + name + "\ndescription: Does a thing.\n---\n"
}

// marketplace holds a plugin of each layout. The ids in the tests are those that the harnesses listed for it.
var marketplace = map[string]string{
	"market/.claude-plugin/marketplace.json": `{"plugins": [{"name": "kit", "source": "./kit"}, {"name": "far", "source": {"repo": "a/b"}}]}`,
	"market/kit/.claude-plugin/plugin.json": `{"name": "tools", "skills": ["./extra", "./lone", "../solo"],
		"commands": ["./cmds/one.md", "./more"], "agents": "./helpers/lead.md"}`,
	"market/kit/skills/usual/SKILL.md":        skillNamed("usual-name"),
	"market/kit/extra/added/SKILL.md":         skillNamed("added-name"),
	"market/kit/lone/SKILL.md":                skillNamed("lone-name"),
	"market/kit/cmds/one.md":                  "",
	"market/kit/cmds/unlisted.md":             "",
	"market/kit/more/sub/two.md":              "",
	"market/kit/helpers/lead.md":              "---\nname: planner\nskills: usual\n---\n",
	"market/solo/SKILL.md":                    skillNamed("solo-name"),
	"market/solo/agents/sub/x.md":             "---\nname: writer\nskills: [a, b]\n---\n",
	"market/loose/x/one/SKILL.md":             skillNamed("one-name"),
	"market/loose/.claude-plugin/plugin.json": "{ broken",
}

// machineWith writes the marketplace and the files, with TOP standing for the folder that holds them all.
func machineWith(t *testing.T, only string, files map[string]string) (*Machine, string) {
	top := testkit.Machine(t, marketplace)
	quoted, _ := json.Marshal(top)
	for name, content := range files {
		testkit.Write(t, top, map[string]string{name: strings.ReplaceAll(content, `"TOP`, strings.TrimSuffix(string(quoted), `"`))})
	}
	testkit.Write(t, top, map[string]string{"app/.git/HEAD": ""})
	return machineIn(t, filepath.Join(top, "app"), only), top
}

func machineIn(t *testing.T, dir, only string) *Machine {
	t.Helper()
	where, err := workdir.Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	m, err := New(where, only, nil)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// expectLoads checks the paths that each name leads to, joined by spaces.
func expectLoads(t *testing.T, m *Machine, top string, want map[string]string) {
	t.Helper()
	has := m.Finder()
	for _, name := range slices.Sorted(maps.Keys(want)) {
		skills, _ := m.ResolveID(name)
		var paths []string
		for _, skill := range skills {
			paths = append(paths, relative(skill.Path, top))
		}
		slices.Sort(paths)
		if found, err := has(name); strings.Join(paths, " ") != want[name] || found != (want[name] != "") || err != nil {
			t.Errorf("%s: got %v (found %v, %v), want %s", name, paths, found, err, want[name])
		}
	}
}

var claudeWithPlugins = map[string]string{
	"home/.claude/plugins/installed_plugins.json": `{"plugins": {
		"kit@shop": [{"installPath": "TOP/cache/kit"}],
		"solo@shop": [{"entryDeclarations": {"relativeSource": "./solo"}}],
		"loose@other": [{"installPath": "TOP/market/loose", "entryDeclarations": {"skills": ["./x/one"]}}]}}`,
	"home/.claude/plugins/known_marketplaces.json":         `{"shop": {"source": {"source": "directory", "path": "TOP/market"}}}`,
	"home/.claude/settings.json":                           `{"enabledPlugins": {"kit@shop": false, "loose@other": false}}`,
	"app/.claude/settings.json":                            `{"enabledPlugins": {"kit@shop": true}}`,
	"cache/kit/.claude-plugin/plugin.json":                 `{"name": "tools"}`,
	"cache/kit/skills/usual/SKILL.md":                      skillNamed("usual-name"),
	"home/.claude/skills/inner/SKILL.md":                   skillNamed("inner"),
	"home/.claude/skills/inner/.claude-plugin/plugin.json": `{"name": "own"}`,
	"home/.claude/skills/inner/skills/part/SKILL.md":       skillNamed("part"),
	"home/.claude/skills/inner/agents/a.md":                "---\nname: a\nskills: part\n---\n",
}

func TestClaudePlugins(t *testing.T) {
	m, top := machineWith(t, "claude", claudeWithPlugins)
	const both = "cache/kit/skills/usual market/kit/skills/usual"
	expectLoads(t, m, top, map[string]string{
		"tools:usual": both, "tools:usual-name": both, "usual-name": both, "kit:usual": "",
		"tools:added":     "market/kit/extra/added",
		"tools:lone-name": "market/kit/lone",
		"tools:one":       "market/kit/cmds/one.md",
		"tools:sub:two":   "market/kit/more/sub/two.md",
		"tools:unlisted":  "",
		"tools:solo-name": "",
		"solo:solo-name":  "market/solo",
		"loose:one-name":  "market/loose/x/one",
		"one-name":        "market/loose/x/one",
		"own:part":        "home/.claude/skills/inner home/.claude/skills/inner/skills/part",
		"own:any-command": "home/.claude/skills/inner",
	})
	active := map[string]bool{}
	for _, skill := range m.Survey().Skills() {
		active[skill.ID] = skill.Harnesses[0].Active
	}
	if listed, ok := active["loose:one-name"]; !active["tools:added"] || !active["tools:one"] || !ok || listed {
		t.Errorf("a survey must list every plugin, and mark the disabled one: got %v", active)
	}
}

func TestPreloads(t *testing.T) {
	files := maps.Clone(claudeWithPlugins)
	maps.Copy(files, map[string]string{
		"app/.claude/agents/x.md":                    "\xef\xbb\xbf---\r\nname: code-reviewer\r\nskills:\r\n  - project\r\n---\r\n",
		"home/.claude/agents/y.md":                   "---\nname: code-reviewer\ndescription: Use when: asked\nskills: user, tools:usual\n---\n",
		"system/etc/claude-code/.claude/agents/z.md": "---\nname: code-reviewer\nskills: [managed]\n---\n",
		"home/.claude/agents/none.md":                "---\nname: none\n---\nskills: not these\n",
		"home/.claude/agents/open.md":                "---\nname: open\nskills: hidden\n",
	})
	m, _ := machineWith(t, "claude", files)
	for agent, want := range map[string]string{
		"Code Reviewer": "managed project tools:usual user", "tools:planner": "usual", "solo:sub:writer": "a b", "own:a": "part",
		"planner": "", "none": "", "Explore": "",
	} {
		if got, err := m.Preloads(agent); strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %v, %v", agent, got, err)
		}
	}
	if got, err := m.Preloads("open"); err == nil {
		t.Errorf("a definition that cannot be read gave %v", got)
	}
}

func TestCopilotPluginsAndCommands(t *testing.T) {
	m, top := machineWith(t, "copilot", map[string]string{
		"home/.copilot/config.json": "// managed\n" + `{"installedPlugins": [{"name": "solo", "cache_path": "TOP/market/solo"}]}`,
		"home/.copilot/settings.json": `{"enabledPlugins": {"kit@shop": true}, "skillDirectories": ["TOP/market/loose/x"],
			"extraKnownMarketplaces": {"shop": {"source": {"source": "directory", "path": "TOP/market"}}}}`,
		"app/.claude/commands/ship.md": "",
	})
	expectLoads(t, m, top, map[string]string{
		"Solo-Name": "market/solo", "added-name": "market/kit/extra/added", "lone-name": "market/kit/lone", "added": "",
		"one": "market/kit/cmds/one.md", "one-name": "market/loose/x/one", "ship": "app/.claude/commands/ship.md",
	})
}

func TestCodexPlugins(t *testing.T) {
	const version = "home/.codex/plugins/cache/shop/kit/1.0"
	m, top := machineWith(t, "codex", map[string]string{
		version + "/.codex-plugin/plugin.json": `{"name": "kit", "skills": "./extra"}`,
		version + "/extra/folder/SKILL.md":     skillNamed("added"),
	})
	expectLoads(t, m, top, map[string]string{"kit:added": version + "/extra/folder", "kit:folder": ""})
}

func TestLinkedGeminiExtension(t *testing.T) {
	m, top := machineWith(t, "gemini", map[string]string{
		"home/.gemini/extensions/kit/.gemini-extension-install.json": `{"type": "link", "source": "TOP/market/kit"}`,
	})
	expectLoads(t, m, top, map[string]string{"usual-name": "market/kit/skills/usual"})
}

func TestCursorJudgesCopiesInSubfoldersToo(t *testing.T) {
	m, top := machineWith(t, "cursor", map[string]string{"app/.cursor/skills/lint/SKILL.md": "", "app/web/.agents/skills/lint/SKILL.md": ""})
	expectLoads(t, m, top, map[string]string{"lint": "app/.cursor/skills/lint app/web/.agents/skills/lint"})
}
