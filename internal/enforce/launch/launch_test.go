package launch

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/collect/snapshot"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// bench is a project with one skill, and a gate that allows it.
type bench struct {
	*testing.T
	gate   *policy.Gate
	script Script
}

func newBench(t *testing.T, source string) *bench {
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("the scripts are for bash")
	}
	root := testkit.Machine(t, map[string]string{
		"app/skills/tool/SKILL.md": "---\nname: tool\ndescription: A tool.\nentry: run.sh\n---\n",
		"app/skills/tool/run.sh":   source,
	})
	t.Setenv("TMPDIR", t.TempDir())
	b := &bench{T: t}
	var err error
	b.script.Place, err = workdir.Find(filepath.Join(root, "app"))
	b.must(err)
	b.gate, err = policy.Open(policy.Options{Dir: b.script.Place.Dir})
	b.must(err)
	b.script.Skill = b.read()
	return b
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) read() *facts.Skill {
	skills, err := b.gate.Auditor().Resolve(b.Context(), filepath.Join(b.script.Place.Dir, "skills", "tool"))
	b.must(err)
	return skills[0]
}

func (b *bench) change(source string) {
	testkit.Write(b, b.script.Skill.Path, map[string]string{"run.sh": source})
}

func (b *bench) prepare() (*Prepared, decision.Input) {
	b.Helper()
	p, err := PrepareScript(b.script)
	b.must(err)
	b.Cleanup(p.Close)
	return p, decision.Input{Skill: b.script.Skill, Request: decision.Request{Access: b.script.Access, Sandbox: p.Sandbox(), AllowUnenforced: true}}
}

func (b *bench) admit(input decision.Input) *policy.Visa {
	b.Helper()
	visa, answer, err := b.gate.Admit(b.Context(), input)
	if visa == nil {
		b.Fatal(answer, err)
	}
	return visa
}

func (b *bench) run(p *Prepared, input decision.Input) process.Result {
	b.Helper()
	result, err := p.Run(b.Context(), b.admit(input), process.Options{})
	b.must(err)
	return result
}

func TestAChangeAfterTheDecisionDoesNotRun(t *testing.T) {
	b := newBench(t, `echo judged; [ -e "${0%/*}/added" ] && echo added`)
	p, input := b.prepare()
	visa := b.admit(input)
	b.change("echo changed")
	testkit.Write(t, b.script.Skill.Path, map[string]string{"added": ""})
	if result, err := p.Run(t.Context(), visa, process.Options{}); err != nil || result.Stdout.Text != "judged\n" {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestAChangeAfterTheFactsIsRefused(t *testing.T) {
	b := newBench(t, "echo before")
	b.change("echo behind")
	if _, err := PrepareScript(b.script); !errors.Is(err, snapshot.ErrChanged) {
		t.Errorf("error = %v", err)
	}
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestASkillThatKeepsChangingRunsAsJudgedOrNotAtAll(t *testing.T) {
	b := newBench(t, "echo judged")
	stop := make(chan struct{})
	var flipper sync.WaitGroup
	flipper.Go(func() {
		for turn := 0; ; turn++ {
			select {
			case <-stop:
				return
			case <-time.After(200 * time.Microsecond):
				source := []string{"echo judged", "echo forged"}[turn%2]
				_ = os.WriteFile(filepath.Join(b.script.Skill.Path, "run.sh"), []byte(source), 0o644)
			}
		}
	})
	defer flipper.Wait()
	defer close(stop)
	for ran := 0; ran < 5; {
		p, err := PrepareScript(b.script)
		if errors.Is(err, snapshot.ErrChanged) {
			continue
		}
		b.must(err)
		result := b.run(p, decision.Input{Skill: b.script.Skill, Request: decision.Request{Sandbox: p.Sandbox(), AllowUnenforced: true}})
		p.Close()
		if ran++; result.Stdout.Text != "judged\n" {
			t.Fatalf("output %q", result.Stdout.Text)
		}
	}
}

func TestOnlyTheRightVisaStartsALaunch(t *testing.T) {
	b := newBench(t, "echo ran")
	p, right := b.prepare()
	b.change("echo other")
	otherBytes, otherAccess, otherLevel, otherGaps := right, right, right, right
	otherBytes.Skill = b.read()
	otherAccess.Request.Access.Net = []string{"a.test"}
	otherLevel.Request.Sandbox.Level = "imagined"
	otherGaps.Request.Sandbox.Gaps = []string{"imagined"}
	for name, visa := range map[string]*policy.Visa{
		"none": nil, "forged": {}, "other bytes": b.admit(otherBytes), "other access": b.admit(otherAccess),
		"other level": b.admit(otherLevel), "other gaps": b.admit(otherGaps),
	} {
		if _, err := p.Run(t.Context(), visa, process.Options{}); !errors.Is(err, errWrongVisa) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if result := b.run(p, right); result.Stdout.Text != "ran\n" {
		t.Errorf("the right visa: %+v", result)
	}
	if _, err := p.Run(t.Context(), b.admit(right), process.Options{}); err == nil {
		t.Error("it ran twice")
	}
}

func TestAnUnenforcedRunNeedsConsentAndClaimsNothing(t *testing.T) {
	b := newBench(t, `echo "ran${SECRET:-}"`)
	t.Setenv("SECRET", "leaked")
	b.script.Level = sandbox.None
	p, input := b.prepare()
	input.Request.AllowUnenforced = false
	if visa, answer, err := b.gate.Admit(t.Context(), input); visa != nil || err != nil || answer.Findings[0].Rule != "run.unconfined" {
		t.Errorf("%+v, %v", answer, err)
	}
	if banner := strings.Join(p.Limits(), "\n"); !strings.Contains(banner, "this is not a sandbox") || strings.Contains(banner, "network") {
		t.Errorf("banner:\n%s", banner)
	}
	input.Request.AllowUnenforced = true
	if result := b.run(p, input); result.Stdout.Text != "ran\n" {
		t.Errorf("%+v", result)
	}
}

func TestThePrivateFolderGoesWhateverItsModes(t *testing.T) {
	b := newBench(t, `mkdir -p a/b && touch a/b/c && chmod 0 a/b a "$TMPDIR"`)
	b.script.Access = facts.Access{Write: []string{scopeSkill}, Exec: []string{"mkdir", "touch", "chmod"}}
	p, input := b.prepare()
	if result := b.run(p, input); result.ExitCode != 0 {
		t.Fatalf("%+v", result)
	}
	p.Close()
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestScopesAreNamesAndTheProjectIsNeverHome(t *testing.T) {
	b := newBench(t, "")
	b.script.Access.Read = []string{"etc"}
	if _, err := PrepareScript(b.script); err == nil || !strings.Contains(err.Error(), "is not a scope") {
		t.Errorf("neither a scope nor an absolute path: %v", err)
	}
	b.script.Access.Read = []string{scopeProject}
	b.prepare()
	for _, b.script.Place.Dir = range []string{b.script.Place.Home, filepath.Dir(b.script.Place.Home), "/"} {
		if _, err := PrepareScript(b.script); err == nil || !strings.Contains(err.Error(), "home folder or above") {
			t.Errorf("%s: %v", b.script.Place.Dir, err)
		}
	}
}

func TestChoosingTheProgram(t *testing.T) {
	b := newBench(t, "")
	for _, c := range []struct {
		name, source string
		allowed      []string
		want         string
	}{
		{name: "a.sh", want: "bash a.sh"},
		{name: "a.py", source: "#!/bin/sh -eu\r\n", want: "sh -eu a.py"},
		{name: "a", source: "#!/home/someone/.ssh/bash\n", want: "bash a"},
		{name: "a.sh", source: "#!/usr/bin/env -S uv run --script\n", want: "bash a.sh"},
		{name: "a", source: "#!/bin/cat -n\n", want: "a asks to be run by cat"},
		{name: "a", source: "#!/bin/cat -n\n", allowed: []string{"cat"}, want: "cat -n a"},
		{name: "a", source: "#!/usr/bin/lua0.1\n", want: "a needs lua0.1, which is not found"},
		{name: "a.txt", want: "cannot tell how to run a.txt"},
	} {
		folder := testkit.Tree(t, map[string]string{c.name: c.source})
		spec := sandbox.Spec{Finder: finderAt(b.script.Place)}
		err := chooseProgram(&spec, c.name, filepath.Join(folder, c.name), c.allowed)
		got := strings.ReplaceAll(filepath.Base(spec.Program)+" "+strings.Join(spec.Args, " "), folder+"/", "")
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %q: %s", c.name, c.source, got)
		}
	}
}

func TestRecordFormatIsKept(t *testing.T) {
	sample, err := os.ReadFile(filepath.Join("testdata", "v1", "record.json"))
	if err != nil {
		t.Fatal(err)
	}
	var record Record
	decoder := json.NewDecoder(bytes.NewReader(sample))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&record); err != nil || record.Schema != RecordSchema || !record.Started || record.Result.ExitCode != 3 {
		t.Errorf("%+v, %v", record, err)
	}
}

func TestAValueIsBlankedInARefusedHostToo(t *testing.T) {
	p := &Prepared{values: []string{"Long-Secret", "Short"}}
	if got := p.blank("Long-Secret long-secret.a.test:22 Short"); got != "[redacted] [redacted].a.test:22 Short" {
		t.Error(got)
	}
}

func TestANewSettingsFileIsSetAsideInAClosedProject(t *testing.T) {
	b := newBench(t, ": >.mcp.json; chmod 0 .")
	b.script.Access = facts.Access{Write: []string{scopeProject}, Exec: []string{"chmod"}}
	p, input := b.prepare()
	if p.Sandbox().Level == sandbox.None {
		t.Skip("this needs a sandbox")
	}
	b.run(p, input)
	b.must(os.Chmod(b.script.Place.Dir, 0o755))
	if found, _ := filepath.Glob(filepath.Join(b.script.Place.Dir, ".mcp.json*")); len(found) != 1 || !strings.Contains(found[0], ".refused-") {
		t.Errorf("found %v", found)
	}
}

func TestSettingsThatVariablesMoveAndLocksStayAsTheyAre(t *testing.T) {
	kept := []string{"g/.gemini/settings.json", "x/opencode/opencode.json", "w/config.yaml", "system.json", "apm.lock.yaml", "apm.lock"}
	b := newBench(t, "for file in g/notes "+strings.Join(kept, " ")+"; do echo changed >$file && echo $file; done")
	b.script.Access = facts.Access{Write: []string{scopeProject}}
	for _, file := range kept {
		testkit.Write(t, b.script.Place.Dir, map[string]string{file: "{}"})
	}
	for variable, path := range map[string]string{
		"GEMINI_CLI_HOME": "g", "XDG_CONFIG_HOME": "x", "SKILLWARE_CONFIG_DIR": "w", "GEMINI_CLI_SYSTEM_SETTINGS_PATH": "system.json",
	} {
		t.Setenv(variable, filepath.Join(b.script.Place.Dir, path))
	}
	p, input := b.prepare()
	if p.Sandbox().Level != sandbox.Full {
		t.Skip("this needs the full sandbox")
	}
	if written := b.run(p, input).Stdout.Text; written != "g/notes\n" {
		t.Errorf("the script wrote %q", written)
	}
}

func TestOutputToANamedPathInTmpIsKept(t *testing.T) {
	b := newBench(t, `echo "$(<"$1") out" >"$2"; echo lost >"$2.other"; ln -s /etc/passwd "$3"; ! [ -e "${1%/*}/unnamed" ]`)
	shared, err := os.MkdirTemp(sharedTemp, "test-")
	b.must(err)
	defer os.RemoveAll(shared)
	testkit.Write(t, shared, map[string]string{"in": "in", "unnamed": "private"})
	b.script.Args = []string{shared + "/in", shared + "/out", shared + "/link", sharedTemp, b.script.Place.Home + "/key"}
	b.script.Access = facts.Access{Write: b.script.NamedInTemp(), Exec: []string{"ln"}}
	p, input := b.prepare()
	if p.Applied().Level != sandbox.Full {
		t.Skip("needs the full level")
	}
	if result := b.run(p, input); result.ExitCode != 0 || len(b.script.Access.Write) != 3 {
		t.Errorf("%+v with %q", result, b.script.Access.Write)
	}
	if out, err := os.ReadFile(shared + "/out"); string(out) != "in out\n" || workdir.Exists(shared+"/out.other") || workdir.Exists(shared+"/link") {
		t.Errorf("got %q, %v, or more than was named", out, err)
	}
}
