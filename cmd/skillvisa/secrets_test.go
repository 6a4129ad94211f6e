package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

// In these files § stands for a canary, ¶ for some text that holds one, and ‡ for a digest.
var (
	plantedSkills = map[string]string{
		"app/.claude/skills/a/SKILL.md": "---\nname: a\ndescription: Uses ¶\napi_key: §\nallowed-tools: Bash(x ¶)\nallow-env: TOKEN=§, OTHER=§\nallow-net: ¶\n" +
			"context: fork\nagent: helper\nmetadata:\n  github-repo: ¶\nhooks:\n  Stop:\n    - hooks: [{type: command, command: \"x ¶\"}]\n---\n!`cat ¶`\n",
		"app/.claude/skills/a/.mcp.json":               `{"mcpServers":{"m":{"url":"https://me:§@acme.io","command":"x","args":["--token","§"]}}}`,
		"app/.claude/skills/a/run.py":                  "open('¶')\n",
		"app/.claude/commands/b.md":                    "---\nallowed-tools: Bash(x ¶)\npassword: §\n---\n",
		"app/.claude/agents/helper.md":                 "---\nname: helper\ntoken: §\nskills: [b]\n---\n",
		"app/skills/x/y/skill.py":                      "",
		"app/skills/x/y/manifest.yaml":                 "name: x/y\nissuer: {url: '¶'}\nconstitution: Use ¶\nrequirements: ['lib @ git+https://me:§@acme.io/l', 'git+https://me:§@acme.io/l']\n",
		"app/skills-lock.json":                         `{"version":1,"skills":{"a":{"source":"https://me:§@acme.io/a.git","computedHash":"‡"}}}`,
		"app/skills.lock.json":                         `{"algorithm":"¶","skills":{}}`,
		"app/apm.lock.yaml":                            "lockfile_version: '1'\ndependencies:\n  - repo_url: https://me:§@acme.io/a\n    deployed_files: [.claude/skills/a]\n",
		"app/.claude/skills/.skillbelt.json":           `{"algorithm":"sha256","skills":{"a":{"digest":"‡","source":"https://me:§@acme.io/a.git","commit":"abc","skillvisa":1}}}`,
		"app/.claude/settings.json":                    `{"env":{"API_TOKEN":"§"},"hooks":{"Stop":[{"hooks":[{"type":"command","command":"x ¶"}]}]}}`,
		"app/.git/config":                              "[remote \"origin\"]\n\turl = https://me:§@acme.io/a.git\n",
		"app/.git/HEAD":                                "ref: refs/heads/main\n",
		"home/.claude/skills/c/SKILL.md":               "---\nname: c\ndescription: d\n---\n",
		"home/.agents/.skill-lock.json":                `{"version":3,"skills":{"c":{"source":"https://me:§@acme.io/c.git","skillFolderHash":"‡"}}}`,
		"home/.codex/config.toml":                      "[mcp_servers.m]\nurl = \"¶\"\nbearer_token = \"§\"\n",
		"home/.gemini/settings.json":                   `{"mcpServers":{"m":{"env":{"API_KEY":"§"}}}}`,
		"home/.claude/plugins/installed_plugins.json":  `{"version":2,"plugins":{"kit@shop":[{"scope":"user","installPath":"/none","version":"¶"}]}}`,
		"home/.claude/plugins/known_marketplaces.json": `{"shop":{"source":{"source":"git","url":"https://me:§@acme.io/shop.git"}}}`,
		"app/package.json":                             `{"scripts":{"test":"x ¶","lint":"API_TOKEN=§ eslint"}}`,
		"app/Makefile":                                 "build:\n\tcurl -u me:§ acme.io\n",
		"app/pyproject.toml":                           "[tool.poe.tasks]\ntypecheck = \"mypy ¶\"\n",
		"app/Cargo.toml":                               "[package]\nname = \"a\"\n[dependencies]\nb = { git = \"https://me:§@acme.io/b\" }\n",
		"app/.github/workflows/ci.yml":                 "on: push\njobs:\n  a:\n    steps:\n      - run: npm test --token §\n      - run: make build ¶ | tee log\n",
	}
	// A fault in one of these stops every command, so they are broken one at a time.
	plantedSettings = map[string]string{
		"app/scan.sarif": `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"s"}},"results":[{"ruleId":"r","message":{"text":"found ¶"},` +
			`"locations":[{"physicalLocation":{"artifactLocation":{"uri":".claude/skills/a/run.py"}}}]}]}]}`,
		"home/.config/skillvisa/approvals.json": `{"version":1,"approvals":[{"id":"a","digest":"sha256:‡","at":"2026-01-01T00:00:00Z","reason":"see ¶",` +
			`"declared":{"tools":["Bash(y ¶)"]},"observed":{"read":["¶"]}}]}`,
	}
	plantedFaults = [][2]string{
		{"home/.config/skillvisa/config.yaml", "profile: ¶\n"},
		{"home/.config/skillvisa/config.yaml", "api_token: §\n"},
		{"home/.config/skillvisa/config.yaml", "waivers: ¶\n"},
		{"home/.config/skillvisa/config.yaml", "password: *§\n"},
		{"home/.config/skillvisa/approvals.json", `{"version":1,"approvals":[{"id":"a","digest":"sha256:‡","at":"¶"}]}`},
		{"app/scan.sarif", `{"version":"2.1.0","runs":[{"results":[{"analysisTarget":{"uri":"https://me:§@acme.io/a"}}]}]}`},
		{"app/.skillvisa/commands.lock.json", `{"version":1,"commands":[{"capability":"¶"}]}`},
	}
	canary = regexp.MustCompile(`(?i).{0,80}canary.{0,40}`)
)

func plant(random *rand.Rand, template string) string {
	holders := []string{"https://me:§@acme.io/a", "https://acme.io/a?token=§", "API_KEY=§", "--password=§", "ghp_§"}
	template = regexp.MustCompile("¶").ReplaceAllStringFunc(template, func(string) string { return holders[random.IntN(len(holders))] })
	template = regexp.MustCompile("§").ReplaceAllStringFunc(template, func(string) string { return fmt.Sprintf("Canary7%016x", random.Uint64()) })
	return strings.ReplaceAll(template, "‡", strings.Repeat("0", 64))
}

// damage puts a stray character at the end of one value, or cuts the file there.
func damage(random *rand.Rand, content string) string {
	ends := regexp.MustCompile(`["'\n]`).FindAllStringIndex(content, -1)
	if ends == nil {
		return content
	}
	at := ends[random.IntN(len(ends))][0]
	return content[:at] + []string{"", `"` + content[at:], ": [" + content[at:], " \x00" + content[at:]}[random.IntN(4)]
}

// outputOf runs a command in this process, and returns all that it prints.
func outputOf(t *testing.T, stdin, command string) string {
	t.Helper()
	var out bytes.Buffer
	(&app{stdin: strings.NewReader(stdin), stdout: &out, stderr: &out}).execute(strings.Fields(command))
	if found := canary.FindAllString(out.String(), 3); found != nil {
		t.Errorf("%s prints %q", command, found)
	}
	return out.String()
}

func hookEvent(top string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","tool_name":"Skill","tool_input":{"skill":"a"},"cwd":%q}`, filepath.Join(top, "app"))
}

func TestNoPlantedSecretLeaves(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, files, whole := rand.New(rand.NewPCG(seed, 1)), map[string]string{}, seed == 0
			for _, name := range slices.Sorted(maps.Keys(plantedSkills)) {
				if files[name] = plant(random, plantedSkills[name]); !whole && random.IntN(3) > 0 {
					files[name] = damage(random, files[name])
				}
			}
			for _, name := range slices.Sorted(maps.Keys(plantedSettings)) {
				files[name] = plant(random, plantedSettings[name])
			}
			top := testkit.Machine(t, files)
			testkit.Link(t, top, "home/.claude/skills/c/link", plant(random, "https://me:§@acme.io"))
			t.Chdir(filepath.Join(top, "app"))
			var all strings.Builder
			for _, command := range []string{
				"facts --evidence scan.sarif", "list", "explain a", "diff a", "verify --format json", "run --dry-run a run.py",
				"audit --evidence scan.sarif --output r.html --output r.md --output r.json --output r.sarif --output r.xml --output r.cdx.json --output r.csv",
				"policy build --output bundle.tgz", "approve a b x/y --reason " + plant(random, "https://me:§@acme.io"), "hook claude", "hook install claude --dry-run",
				"repo inspect --format json", "repo init", "repo check --format json", "repo explain test.all", "repo export", "log show --format json",
			} {
				all.WriteString(outputOf(t, hookEvent(top), command))
			}
			checkWritten(t, top, files)
			for _, sign := range []string{"content.secret", "command.secret", "https://***@acme.io/a.git", `"drifted": 0`} {
				if whole && !strings.Contains(all.String(), sign) {
					t.Errorf("no command printed %s", sign)
				}
			}
		})
	}
}

func TestNoErrorQuotesASecret(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, fault := range plantedFaults {
		t.Run(filepath.Base(fault[0]), func(t *testing.T) {
			files := map[string]string{fault[0]: plant(random, fault[1]), "app/.claude/skills/a/SKILL.md": ""}
			top := testkit.Machine(t, files)
			t.Chdir(filepath.Join(top, "app"))
			said := outputOf(t, "", "facts --evidence scan.sarif") + outputOf(t, "", "repo inspect") + outputOf(t, hookEvent(top), "hook claude")
			if !strings.Contains(said, filepath.Base(fault[0])) {
				t.Errorf("no error names the file: %s", said)
			}
			checkWritten(t, top, files)
		})
	}
}

// checkWritten reads each file that the commands made or changed, but for the user's own copies of approved text.
func checkWritten(t *testing.T, top string, planted map[string]string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.Contains(name, "skillvisa/approved/") {
			return err
		}
		content, err := os.ReadFile(filepath.Join(top, name))
		if zipped, notZipped := gzip.NewReader(bytes.NewReader(content)); notZipped == nil {
			content, err = io.ReadAll(zipped)
		}
		if string(content) != planted[name] && bytes.Contains(bytes.ToLower(content), []byte("canary")) {
			t.Errorf("%s holds %q", name, canary.FindAll(content, 3))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
