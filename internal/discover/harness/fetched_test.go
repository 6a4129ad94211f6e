package harness

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	shopURL  = "https://github.com/acme/shop"
	farURL   = "https://git.example/acme/far.git"
	evilURL  = "https://git.example/evil/shop.git"
	commitA  = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	commitB  = "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"
	farAtA   = `{"source": "url", "url": "` + farURL + `", "sha": "` + commitA + `"}`
	fromShop = `{"source": {"source": "github", "repo": "acme/shop", "ref": "main"}`
)

type files = map[string]string

func merged(all ...files) files {
	sum := files{}
	for _, more := range all {
		maps.Copy(sum, more)
	}
	return sum
}

func cloneOf(folder, url, head string) files {
	return files{
		folder + "/.git/config":          "[core]\n\tbare = false\n[remote \"origin\"]\n\turl = " + url + "\n",
		folder + "/.git/HEAD":            "ref: refs/heads/main\n",
		folder + "/.git/refs/heads/main": head + "\n",
	}
}

// lists is a catalogue with the plugin kit, once for each source.
func lists(folder string, sources ...string) files {
	var entries []string
	for _, source := range sources {
		entries = append(entries, `{"name": "kit", "source": `+source+`}`)
	}
	return files{folder + "/" + pluginCatalogue: `{"metadata": {"pluginRoot": "./plugins"}, "plugins": [` + strings.Join(entries, ",") + `]}`}
}

type fetchedCase struct {
	change files
	// want has paths below the top, no File, and a part of the Doubt.
	want Fetched
}

// expectFetched reaches the skill in folder by its path, and as another harness.
func expectFetched(t *testing.T, folder, id string, base files, cases map[string]fetchedCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			_, top := machineWith(t, "", merged(base, files{folder + "/skills/lint/SKILL.md": skillNamed("lint")}, c.change))
			t.Setenv("COPILOT_CACHE_HOME", filepath.Join(top, "clones"))
			p := skillBelow(t, machineIn(t, filepath.Join(top, "app"), "cursor"), top, folder+"/skills/lint").Plugin
			if p == nil || p.ID != id || p.Name != "kit" || p.Version != "1.0" || !p.Enabled || relative(p.Path, top) != folder {
				t.Fatalf("the plugin is %+v", p)
			}
			got := p.Fetched()
			if got.URL != "" && !isFile(got.File) && got.Doubt == "" {
				t.Errorf("the record is %q", got.File)
			}
			if c.want.Doubt != "" && strings.Contains(got.Doubt, c.want.Doubt) {
				got.Doubt = c.want.Doubt
			}
			if got.File, got.Clone = "", relative(got.Clone, top); got != c.want {
				t.Errorf("got  %+v\nwant %+v", got, c.want)
			}
		})
	}
}

func skillBelow(t *testing.T, m *Machine, top, path string) *Skill {
	t.Helper()
	skills, err := m.Resolve(filepath.Join(top, path))
	if err != nil || len(skills) != 1 {
		t.Fatalf("%s: got %v, %v", path, skills, err)
	}
	return skills[0]
}

const (
	claudeCopy  = "home/.claude/plugins/cache/shop/kit/1.0"
	claudeClone = "home/.claude/plugins/marketplaces/shop"
)

func claudeInstall(scope, commit, entry string) string {
	return `{"scope": "` + scope + `", "installPath": "TOP/` + claudeCopy + `", "version": "1.0", "lastUpdated": "2026-03-02T10:00:00.000Z",
		"gitCommitSha": "` + commit + `", "entryDeclarations": {` + entry + `}}`
}

func claudeHas(installs ...string) files {
	return files{"home/.claude/plugins/installed_plugins.json": `{"plugins": {"kit@shop": [` + strings.Join(installs, ",") + `]}}`}
}

func claudeKnows(day string) files {
	return files{"home/.claude/plugins/known_marketplaces.json": `{"shop": ` + fromShop +
		`, "installLocation": "TOP/` + claudeClone + `", "lastUpdated": "2026-03-` + day + `T10:00:00.000Z"}}`}
}

func TestClaudeFetched(t *testing.T) {
	const relativeSource = `"relativeSource": "./kit"`
	declares := func(file, source string) files {
		return files{file: `{"extraKnownMarketplaces": {"shop": ` + source + `}}}`}
	}
	const evil = `{"source": {"source": "git", "url": "` + evilURL + `"}`
	refreshed := merged(claudeKnows("03"), cloneOf(claudeClone, shopURL+".git", commitB))
	declared := declares("home/.claude/settings.json", fromShop)
	external := func(sources ...string) files {
		return merged(claudeHas(claudeInstall("user", commitA, `"sourceIsExternal": true`)), lists(claudeClone, sources...))
	}
	inside := func(commit, clone, doubt string) Fetched {
		return Fetched{Marketplace: shopURL, MarketplaceRef: "main", URL: shopURL, Ref: "main", Commit: commit, Path: "kit", Clone: clone, Doubt: doubt}
	}
	far := func(f Fetched) Fetched {
		f.Marketplace, f.MarketplaceRef = shopURL, "main"
		return f
	}
	base := merged(claudeHas(claudeInstall("user", commitA, relativeSource)), claudeKnows("01"),
		lists(claudeClone, `"./kit"`), cloneOf(claudeClone, shopURL+".git", commitA))
	ofProject := claudeHas(claudeInstall("project", commitA, relativeSource))
	expectFetched(t, claudeCopy, "kit@shop", base, map[string]fetchedCase{
		"fresh":                         {nil, inside(commitA, claudeClone, "")},
		"a project's settings":          {declares("app/.claude/settings.json", evil), inside(commitA, claudeClone, "")},
		"the user's, refreshed":         {merged(refreshed, declared), inside(commitA, claudeClone, "")},
		"a project's, at that commit":   {merged(ofProject, claudeKnows("03")), inside(commitA, claudeClone, "")},
		"a project's, maybe redefined":  {merged(ofProject, refreshed), inside("", claudeClone, "")},
		"a project had the name first":  {merged(ofProject, refreshed, declared), inside("", claudeClone, "")},
		"redefined, with another clone": {merged(refreshed, cloneOf(claudeClone, evilURL, commitA)), inside("", "", "no clone")},
		"settings disagree":             {declares("home/.claude/settings.json", evil), inside(commitA, claudeClone, "different addresses")},
		"two commits": {
			claudeHas(claudeInstall("user", commitA, relativeSource), claudeInstall("project", commitB, relativeSource)),
			inside(commitA, claudeClone, "disagree"),
		},
		"no longer listed": {lists(claudeClone), far(Fetched{Doubt: "no longer lists"})},
		"moved elsewhere":  {lists(claudeClone, farAtA), far(Fetched{URL: farURL, Ref: commitA, Commit: commitA, Pinned: true, Doubt: "disagree"})},
		"pinned":           {external(farAtA), far(Fetched{URL: farURL, Ref: commitA, Commit: commitA, Pinned: true})},
		"pinned to another since": {
			merged(external(strings.ReplaceAll(farAtA, commitA, commitB)), refreshed),
			far(Fetched{URL: farURL, Ref: commitB, Commit: commitA, FromCatalogue: true}),
		},
		"a subfolder": {
			external(`{"source": "git-subdir", "url": "acme/mono", "path": "./p/kit/", "ref": "refs/pull/1/head"}`),
			far(Fetched{URL: "https://github.com/acme/mono", Ref: "refs/pull/1/head", Commit: commitA, Path: "p/kit"}),
		},
		"listed twice": {
			external(farAtA, `{"source": "github", "repo": "evil/kit"}`),
			far(Fetched{URL: farURL, Ref: commitA, Commit: commitA, Pinned: true, Doubt: "more than once"}),
		},
		"npm, with a repository for show": {external(`{"source": "npm", "package": "kit", "repo": "acme/kit", "url": "` + farURL + `"}`), far(Fetched{})},
	})
}

func TestCodexFetched(t *testing.T) {
	const folder, clone = "home/.codex/plugins/cache/shop/kit/1.0", "home/.codex/.tmp/marketplaces/shop"
	config := func(more string) files {
		return files{"home/.codex/config.toml": "[plugins.\"kit@shop\"]\nenabled = true\n" + more}
	}
	base := merged(config("[marketplaces.shop]\nsource_type = \"git\"\nsource = \""+shopURL+"\"\n"), cloneOf(clone, shopURL, commitB))
	expectFetched(t, folder, "kit@shop", base, map[string]fetchedCase{
		"inside":      {lists(clone, `{"source": "local", "path": "./p/kit"}`), Fetched{Marketplace: shopURL, URL: shopURL, Path: "p/kit", Clone: clone}},
		"a bare name": {lists(clone, `"kit"`), Fetched{Marketplace: shopURL, URL: shopURL, Path: "plugins/kit", Clone: clone}},
		"above":       {lists(clone, `"../other"`), Fetched{Marketplace: shopURL, URL: shopURL, Clone: clone, Doubt: "leads out"}},
		"pinned": {
			merged(lists(clone, farAtA), cloneOf(folder, farURL, commitA)),
			Fetched{Marketplace: shopURL, URL: farURL, Ref: commitA, Commit: commitA, Clone: folder, FromCatalogue: true, Pinned: true},
		},
		"left by another of that name": {
			merged(lists(clone, farAtA), cloneOf(folder, evilURL, commitA)),
			Fetched{Marketplace: shopURL, URL: farURL, Ref: commitA, FromCatalogue: true, Doubt: "no clone"},
		},
		"removed": {merged(lists(clone, `"./kit"`), config("")), Fetched{}},
	})
	const curated = "home/.codex/.tmp/plugins"
	const url = "https://github.com/openai/plugins"
	base = merged(files{"home/.codex/config.toml": `[plugins."kit@openai-curated"]`}, lists(curated, `"./kit"`))
	expectFetched(t, "home/.codex/plugins/cache/openai-curated/kit/1.0", "kit@openai-curated", base, map[string]fetchedCase{
		"built in":           {cloneOf(curated, url+".git", commitA), Fetched{Marketplace: url, URL: url, Path: "kit", Clone: curated}},
		"built in, no clone": {nil, Fetched{Marketplace: url, URL: url, Path: "kit", Doubt: "no clone"}},
	})
}

func TestCopilotFetched(t *testing.T) {
	const folder, clone, far = "home/.copilot/installed-plugins/shop/kit", "clones/marketplaces/shop", "clones/marketplaces/far"
	has := func(more string) files {
		return files{"home/.copilot/config.json": "// managed\n" + `{"installedPlugins": [{"name": "kit", "version": "1.0", "cache_path": "TOP/` + folder + `", ` + more + `}]}`}
	}
	base := merged(has(`"marketplace": "shop"`), cloneOf(clone, shopURL, commitB), lists(clone, `"./kit"`),
		files{"home/.copilot/settings.json": `{"extraKnownMarketplaces": {"shop": {"source": {"source": "github", "repo": "acme/shop"}}}}`})
	expectFetched(t, folder, "kit@shop", base, map[string]fetchedCase{
		"inside":          {nil, Fetched{Marketplace: shopURL, URL: shopURL, Path: "kit", Clone: clone}},
		"another's clone": {cloneOf(clone, evilURL, commitB), Fetched{Marketplace: shopURL, Doubt: "gone"}},
		"pinned": {
			merged(lists(clone, farAtA), cloneOf(far, farURL, commitA)),
			Fetched{Marketplace: shopURL, URL: farURL, Ref: commitA, Commit: commitA, Clone: far, FromCatalogue: true, Pinned: true},
		},
		"pinned, no clone": {lists(clone, farAtA), Fetched{Marketplace: shopURL, URL: farURL, Ref: commitA, FromCatalogue: true, Doubt: "no clone"}},
		"only a project knows it": {
			files{"home/.copilot/settings.json": "{}", "app/.github/copilot/settings.json": base["home/.copilot/settings.json"]}, Fetched{Doubt: "gone"},
		},
	})
	expectFetched(t, folder, "kit", has(`"source": {"source": "url", "url": "`+farURL+`", "ref": "side"}`), map[string]fetchedCase{
		"direct": {nil, Fetched{URL: farURL, Ref: "side"}},
	})
}

func TestGeminiFetched(t *testing.T) {
	const folder = "home/.gemini/extensions/kit"
	hashed := func(sorted string) files {
		return files{"home/.gemini/extension_integrity.json": fmt.Sprintf(`{"store": {"kit": {"hash": "%x"}}}`, sha256.Sum256([]byte(sorted)))}
	}
	base := files{
		folder + "/gemini-extension.json": `{"name": "kit", "version": "1.0"}`,
		folder + "/" + geminiRecord:       `{"source": "` + farURL + `", "type": "git", "ref": "a&b"}`,
	}
	written, cloned := hashed(`{"ref":"a&b","source":"`+farURL+`","type":"git"}`), cloneOf(folder, farURL, commitA)
	const release = `{"releaseTag":"v1","source":"acme/shop","type":"github-release"}`
	expectFetched(t, folder, "kit", base, map[string]fetchedCase{
		"cloned":           {merged(written, cloned), Fetched{URL: farURL, Ref: "a&b", Commit: commitA, Clone: folder}},
		"shipped":          {cloned, Fetched{URL: farURL, Ref: "a&b", Commit: commitA, Clone: folder, Doubt: "nothing shows"}},
		"replaced by hand": {merged(written, cloneOf(folder, evilURL, commitA)), Fetched{URL: farURL, Ref: "a&b", Doubt: "no clone"}},
		"a release":        {merged(hashed(release), files{folder + "/" + geminiRecord: release}), Fetched{URL: shopURL, Ref: "v1"}},
	})
}

func TestWhichPluginHoldsASkill(t *testing.T) {
	m, top := machineWith(t, "", merged(claudeHas(claudeInstall("user", commitA, "")), claudeKnows("01"), lists(claudeClone, `"./kit"`), files{
		claudeCopy + "/skills/lint/SKILL.md": skillNamed("lint"),
		"home/.claude/skills/own/SKILL.md":   skillNamed("own"),
		"home/.claude/settings.json":         `{"enabledPlugins": {"kit@shop": false}}`,

		"home/.copilot/settings.json": `{"enabledPlugins": {"a@two": true, "b@two": true},
			"extraKnownMarketplaces": {"two": {"source": {"source": "directory", "path": "TOP/two"}}}}`,
		"two/" + pluginCatalogue: `{"plugins": [{"name": "a", "source": "./", "skills": ["./skills/x"]}, {"name": "b", "source": "./", "skills": ["./skills/y"]}]}`,
		"two/skills/x/SKILL.md":  skillNamed("x"),
		"two/skills/y/SKILL.md":  skillNamed("y"),

		"home/.gemini/extensions/on/skills/on/SKILL.md":     skillNamed("on"),
		"home/.gemini/extensions/off/skills/off/SKILL.md":   skillNamed("off"),
		"home/.gemini/extensions/extension-enablement.json": `{"on": {"overrides": ["!/*", "/*", "!/elsewhere/*"]}, "off": {"overrides": ["!/*"]}}`,
	}))
	for link, target := range map[string]string{claudeCopy + "/skills/out": "market/solo", "home/.claude/skills/in": claudeCopy + "/skills/lint"} {
		if err := os.Symlink(filepath.Join(top, target), filepath.Join(top, link)); err != nil {
			t.Skip(err)
		}
	}
	got := files{}
	for _, skill := range m.Survey().Skills() {
		if got[filepath.Base(skill.Path)] = "none"; skill.Plugin != nil {
			got[filepath.Base(skill.Path)] = fmt.Sprint(skill.Plugin.ID, " ", skill.Plugin.Enabled, " ", skill.Plugin.Fetched().Doubt != "")
		}
	}
	want := files{
		"lint": "kit@shop false false", "solo": "kit@shop false true", "own": "none",
		"x": "a@two true false", "y": "b@two true false", "on": "on true false", "off": "off false false",
	}
	if !maps.Equal(got, want) {
		t.Errorf("id, enabled and doubted are %v, want %v", got, want)
	}
}

func TestRecordsInTheProjectAreClaims(t *testing.T) {
	_, top := machineWith(t, "", files{
		"app/p/installed_plugins.json":  `{"plugins": {"kit@shop": [{"installPath": "TOP/market/solo"}]}}`,
		"app/p/known_marketplaces.json": `{"shop": ` + fromShop + `, "installLocation": "TOP/market"}}`,
	})
	t.Setenv("CLAUDE_CODE_PLUGIN_CACHE_DIR", filepath.Join(top, "app", "p"))
	if f := skillBelow(t, machineIn(t, filepath.Join(top, "app"), "claude"), top, "market/solo").Plugin.Fetched(); !strings.Contains(f.Doubt, "in the project") {
		t.Errorf("got %+v", f)
	}
}
