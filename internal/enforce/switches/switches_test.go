package switches

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// rig is a machine with the projects app and other, and one harness.
type rig struct {
	*testing.T
	Target
	top string
}

func newRig(t *testing.T, name string, files map[string]string) *rig {
	r := &rig{T: t, top: testkit.Machine(t, files)}
	r.Harness = harness.Named(name)
	return r.in("app")
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) in(project string) *rig {
	r.must(os.MkdirAll(filepath.Join(r.top, project, ".git"), 0o755))
	where, err := workdir.Find(filepath.Join(r.top, project))
	r.must(err)
	r.Where = where
	return &r
}

func (r *rig) subject(kind, folder string, allow bool) verdict {
	path := filepath.Join(r.top, folder)
	r.must(os.MkdirAll(path, 0o755))
	return verdict{switchspec.Subject{Kind: kind, ID: filepath.Base(path), Path: path}, decision.Result{Skill: &facts.Skill{}, Decision: decision.Decision{Allow: allow}}, true, false}
}

func (r *rig) plugin(id string, allow bool) verdict {
	return r.subject(switchspec.Plugin, "store/"+id, allow)
}

func (r *rig) skill(folder string, allow bool) verdict {
	return r.subject(switchspec.Skill, folder, allow)
}

// expect applies the verdicts, and compares what became of each subject.
func (r *rig) expect(want string, verdicts ...verdict) []Change {
	r.Helper()
	changes, err := r.apply(r.Context(), verdicts)
	r.must(err)
	var got []string
	for _, change := range changes {
		got = append(got, change.ID+" "+string(change.Action))
	}
	if strings.Join(got, ", ") != want {
		r.Fatalf("got %+v, want %s", changes, want)
	}
	return changes
}

const absent = "(absent)"

func (r *rig) read(name string) string {
	content, err := os.ReadFile(filepath.Join(r.top, name))
	if os.IsNotExist(err) {
		return absent
	}
	r.must(err)
	return string(content)
}

func (r *rig) write(name, content string) {
	testkit.Write(r.T, r.top, map[string]string{name: content})
}

func (r *rig) holds(name, want string) {
	r.Helper()
	if got := r.read(name); got != want {
		r.Fatalf("%s holds\n%q, want\n%q", name, got, want)
	}
}

const (
	claudeUser   = "home/.claude/settings.json"
	claudeLocal  = "app/.claude/settings.local.json"
	claudeRecord = "home/.claude/skillvisa-switches.json"
	codexUser    = "home/.codex/config.toml"
	geminiRules  = "home/.gemini/extensions/extension-enablement.json"
	copilotUser  = "home/.copilot/settings.json"
)

func TestSettingsComeBackByteForByte(t *testing.T) {
	shapes := map[string][]string{
		copilotUser: {
			"", "\n", "{}", "{ }\n\n", `{"a":1,}`, `{"enabledPlugins":null,"disabledSkills":[ ]}`,
			"// top\n{\n\t\"enabledPlugins\": {\n\t\t\"a@shop\": true, // mine\n\t\t\"b@shop\": [\"1.0\"]\n\t},\n\t\"disabledSkills\": [\"own\", /* é */],\n}\n// end",
		},
		codexUser: {
			"", "model = 'x'", "# top\n[plugins.\"a@shop\"]\nenabled = true # mine\n\n[plugins.'b@shop'] # bare\n[[skills.config]]\nname = 'own'\nenabled = false\n",
			"plugins.\"a@shop\".enabled = true\nnote = '''\n[plugins.\"b@shop\"]\nenabled = true\n'''\n", "[plugins]\n\"a@shop\" = { enabled = true }\n",
		},
	}
	saved := []func(string) string{
		func(text string) string { return text },
		func(text string) string { return "\xef\xbb\xbf" + strings.ReplaceAll(text, "\n", "\r\n") },
		func(text string) string { return string(textfile.EncodeLike([]byte("\xff\xfe"), []byte(text))) },
	}
	random := rand.New(rand.NewPCG(1, 2))
	for file, texts := range shapes {
		r := newRig(t, strings.Split(file, "/")[1][1:], nil)
		originals := []string{absent}
		for _, text := range texts {
			for _, save := range saved {
				originals = append(originals, save(text))
			}
		}
		for _, original := range originals {
			if original != absent {
				r.write(file, original)
			}
			for range 3 {
				allow := func() bool { return random.IntN(3) == 0 }
				verdicts := []verdict{r.plugin("a@shop", allow()), r.plugin("b@shop", allow()), r.skill("home/skills/o'k é", allow()), r.skill("home/skills/y", allow())}
				_, err := r.apply(t.Context(), verdicts)
				r.must(err)
				written := r.read(file)
				again, err := r.apply(t.Context(), verdicts)
				r.must(err)
				r.holds(file, written)
				if denied := slices.DeleteFunc(verdicts, func(v verdict) bool { return !v.denied() }); len(again) != len(denied) ||
					slices.ContainsFunc(again, func(c Change) bool { return c.Action != Off }) {
					t.Fatalf("in %q, %d are denied, and a second run gives %+v", written, len(denied), again)
				}
			}
			_, err := r.Restore(t.Context())
			r.must(err)
			r.holds(file, original)
			r.holds(filepath.Dir(file)+"/skillvisa-switches.json", absent)
		}
	}
}

func TestEachHarnessGetsItsOwnSettingAndKeepsLaterEdits(t *testing.T) {
	for _, c := range []struct{ harness, kind, file, before, after string }{
		{"claude", "plugin", claudeUser, `{"k":1,"enabledPlugins":{"x":true}}`, `{"k":1,"enabledPlugins":{"x":false}}`},
		{"claude", "skill", claudeUser, "{\n  \"k\": 1\n}\n", "{\n  \"k\": 1,\n  \"skillOverrides\": {\n    \"x\": \"off\"\n  }\n}\n"},
		{"codex", "plugin", codexUser, "k = 1\n[plugins.x]\nenabled = true # c\n", "k = 1\n[plugins.x]\nenabled = false # c\n"},
		{"codex", "plugin", codexUser, "k = 1\n[plugins.x]\n", "k = 1\n[plugins.x]\nenabled = false\n"},
		{"codex", "plugin", codexUser, "k = 1\r\n", "k = 1\r\n\r\n[plugins.x]\r\nenabled = false\r\n"},
		{"codex", "skill", codexUser, "k = 1\n", "k = 1\n\n[[skills.config]]\nenabled = false\npath = PATH\n"},
		{"gemini", "plugin", geminiRules, `{"k":1,"x":{"overrides":["!/*","/a/*"]}}`, `{"k":1,"x":{"overrides":["!/*","/a/*","!/*"]}}`},
		{"gemini", "skill", "home/.gemini/settings.json", `{"k":1,"skills":{}}`, `{"k":1,"skills":{"disabled":["x"]}}`},
		{"copilot", "plugin", copilotUser, `{"k":1}`, `{"k":1,"enabledPlugins":{"x":false}}`},
		{"copilot", "skill", copilotUser, `{"k":1,"disabledSkills":["own"]}`, `{"k":1,"disabledSkills":["own","x"]}`},
		{"opencode", "skill", "home/.config/opencode/opencode.jsonc", `{"k":1}`, `{"k":1,"permission":{"skill":{"x":"deny"}}}`},
	} {
		t.Run(c.harness+" "+c.kind, func(t *testing.T) {
			r := newRig(t, c.harness, map[string]string{c.file: c.before})
			r.DryRun = true
			r.expect("x switched_off", r.subject(c.kind, "store/x", false))
			r.holds(c.file, c.before)
			r.DryRun = false
			r.expect("x switched_off", r.subject(c.kind, "store/x", false))
			r.holds(c.file, strings.Replace(c.after, "PATH", fmt.Sprintf("%q", filepath.Join(r.top, "store/x/SKILL.md")), 1))

			r.write(c.file, strings.Replace(r.read(c.file), "1", "1234", 1))
			r.expect("x restored", r.subject(c.kind, "store/x", true))
			r.holds(c.file, strings.Replace(c.before, "1", "1234", 1))
		})
	}
}

func TestTheUsersOwnChoiceStays(t *testing.T) {
	const own = `{"skillOverrides":{"x":"off"}}`
	r := newRig(t, "claude", map[string]string{claudeUser: own})
	r.expect("x off", r.skill("home/skills/x", false))
	r.expect("", r.skill("home/skills/x", true))
	r.holds(claudeUser, own)

	r.expect("y switched_off", r.skill("home/skills/y", false))
	const changed = `{"skillOverrides":{"y":"name-only"}}`
	r.write(claudeUser, changed)
	r.expect("y switched_off", r.skill("home/skills/y", false))
	r.expect("y restored", r.skill("home/skills/y", true))
	r.holds(claudeUser, changed)
}

func TestAGeminiRuleAddedLaterIsBeatenAgain(t *testing.T) {
	r := newRig(t, "gemini", nil)
	r.expect("x switched_off", r.plugin("x", false))
	r.write(geminiRules, `{"x":{"overrides":["!/*","/home/*"]}}`)
	r.expect("x switched_off", r.plugin("x", false))
	r.holds(geminiRules, `{"x":{"overrides":["/home/*","!/*"]}}`)
}

func TestASkillThatCanBeAskedAboutStaysVisible(t *testing.T) {
	r := newRig(t, "claude", nil)
	skill, plugin := r.skill("app/skills/x", false), r.plugin("kit", false)
	skill.Decision.Ask, plugin.Decision.Ask = true, true
	r.expect("kit switched_off", skill, plugin)
}

func TestOneProjectsDenialSparesANamesake(t *testing.T) {
	r := newRig(t, "copilot", nil)
	r.expect("lint switched_off", r.skill("app/skills/lint", false))
	r.in("third").expect("")
	r.expect("lint off", r.skill("app/skills/lint", false))
	r.in("other").expect("lint restored", r.skill("other/skills/lint", true))

	users := r.skill("home/skills/lint", true)
	users.Loads = false
	r.expect("lint left_on", r.skill("app/skills/lint", false), users)
	r.Launching = true
	r.expect("lint switched_off", r.skill("app/skills/lint", false), users)
	r.must(os.RemoveAll(filepath.Join(r.top, "app/skills")))
	r.in("third").expect("lint restored")

	r = newRig(t, "claude", nil)
	r.expect("lint switched_off", r.skill("app/skills/lint", false))
	r.in("other").expect("", r.skill("other/skills/lint", true))
	r.holds(claudeUser, absent)
	r.expect("lint off", r.skill("app/skills/lint", false))

	r = newRig(t, "codex", nil)
	r.expect("lint switched_off", r.skill("app/skills/lint", false), r.skill("home/skills/lint", true))
	r.in("other").expect("", r.skill("home/skills/lint", true))
}

func TestAProjectThatSwitchesAPluginOnIsOverridden(t *testing.T) {
	const on = `{"enabledPlugins":{"kit":true}}`
	r := newRig(t, "claude", map[string]string{"app/.claude/settings.json": on})
	r.expect("kit switched_off", r.plugin("kit", false))
	r.holds(claudeLocal, "{\n  \"enabledPlugins\": {\n    \"kit\": false\n  }\n}\n")
	r.holds("app/.claude/settings.json", on)
	r.expect("kit restored, kit restored", r.plugin("kit", true))
	r.holds(claudeLocal, absent)

	r.write("elsewhere.json", "{}")
	testkit.Link(t, r.top, claudeLocal, filepath.Join(r.top, "elsewhere.json"))
	if !r.expect("kit failed", r.plugin("kit", false))[0].StaysOn() {
		t.Error("the plugin is said to be off")
	}
	r.holds("elsewhere.json", "{}")

	r = newRig(t, "codex", map[string]string{"app/.codex/config.toml": "plugins.kit.enabled = true\n"})
	if !r.expect("kit left_on", r.plugin("kit", false))[0].StaysOn() {
		t.Error("the plugin is said to be off")
	}
	r.Managed = true
	r.expect("kit switched_off", r.plugin("kit", false))
	r.Managed = false
	r.expect("kit off", r.plugin("kit", false))
}

func TestABrokenFileIsLeftAloneAndItsEditsAreRemembered(t *testing.T) {
	r := newRig(t, "claude", map[string]string{claudeUser: "{}"})
	r.expect("kit switched_off", r.plugin("kit", false))
	whole := r.read(claudeUser)
	r.write(claudeUser, whole+"\n,")
	if reason := r.expect("kit failed", r.plugin("kit", true))[0].Reason; !strings.Contains(reason, "settings.json:") {
		t.Errorf("the reason names no line: %s", reason)
	}
	r.holds(claudeUser, whole+"\n,")
	r.write(claudeUser, whole)
	r.expect("kit restored", r.plugin("kit", true))
	r.holds(claudeUser, "{}")
}

func TestARecordThatTheProjectCouldHavePlantedIsNotUsed(t *testing.T) {
	r := newRig(t, "claude", nil)
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(r.top, "app/config"))
	r.expect("kit failed", r.plugin("kit", false))
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(r.top, "config"))
	r.expect("kit switched_off", r.plugin("kit", false))
}

func TestACrashBetweenTheWritesLosesNothing(t *testing.T) {
	const original = `{"k":1,"enabledPlugins":{"a":true,"b":true}}`
	for _, settingsWritten := range []bool{false, true} {
		for _, value := range []string{"1", "22"} {
			r := newRig(t, "claude", map[string]string{claudeUser: original})
			record := filepath.Join(r.top, claudeRecord)
			r.expect("a switched_off", r.plugin("a", false))
			first, _, _ := readRecord(record)
			settings := r.read(claudeUser)
			r.expect("b switched_off, a restored", r.plugin("a", true), r.plugin("b", false))
			second, _, _ := readRecord(record)
			if settingsWritten {
				settings = r.read(claudeUser)
			}
			r.must(writeRecord(record, 0o600, first, second))
			r.write(claudeUser, strings.Replace(settings, "1", value, 1))

			_, err := r.Restore(t.Context())
			r.must(err)
			r.holds(claudeUser, strings.Replace(original, "1", value, 1))
			r.holds(claudeRecord, absent)
		}
	}
}

func TestRunsAtOnceKeepEachOthersEdits(t *testing.T) {
	r := newRig(t, "claude", map[string]string{claudeUser: "{}"})
	var runs sync.WaitGroup
	for i := range 8 {
		denied := r.plugin(fmt.Sprint("kit", i), false)
		runs.Go(func() {
			if _, err := r.apply(t.Context(), []verdict{denied}); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	if settings := r.read(claudeUser); strings.Count(settings, "false") != 8 {
		t.Errorf("an edit was lost: %s", settings)
	}
	_, err := r.Restore(t.Context())
	r.must(err)
	r.holds(claudeUser, "{}")
}

func TestTheRecordHoldsNoOtherSetting(t *testing.T) {
	r := newRig(t, "claude", map[string]string{claudeUser: `{"enabledPlugins":{"a":true},"env":{"KEY":"hunter2"}}`})
	r.expect("a switched_off, x switched_off", r.plugin("a", false), r.skill("home/skills/x", false))
	files, _, _ := readRecord(filepath.Join(r.top, claudeRecord))
	if edits := files[0].Edits; string(edits[0].Splice.Old) != "tru" || len(edits[1].Splice.Old) > 0 || strings.Contains(r.read(claudeRecord), "hunter2") {
		t.Errorf("the record holds more than the edits: %s", r.read(claudeRecord))
	}
}

func TestVersion1OfTheRecord(t *testing.T) {
	sample, err := os.ReadFile("testdata/v1/skillvisa-switches.json")
	r := newRig(t, "claude", map[string]string{claudeUser: `{"enabledPlugins":{"kit@shop":false},"skillOverrides":{"x":"off"} }`})
	r.must(err)
	sample = bytes.ReplaceAll(sample, []byte("/home/user"), []byte(filepath.ToSlash(r.top)+"/home"))

	r.write(claudeRecord, strings.Replace(string(sample), `"version": 1`, `"version": 2`, 1))
	if _, err := r.Restore(t.Context()); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("a later version gives %v", err)
	}
	r.write(claudeRecord, string(sample))
	_, err = r.Restore(t.Context())
	r.must(err)
	r.holds(claudeUser, `{"enabledPlugins":{"kit@shop":true} }`)
}
