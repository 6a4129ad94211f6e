package verify

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/internal/repo"
	"github.com/skillvisa/skillvisa/policy"
)

// bench is a repository whose one override runs sub/step.sh, and a verifier for it.
type bench struct {
	Verifier
	root   string
	choice repo.Choice
	banner bytes.Buffer
}

func newBench(t *testing.T, capability, script string) *bench {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the commands are shell scripts")
	}
	testkit.Machine(t, nil)
	b := &bench{root: testkit.Tree(t, map[string]string{"sub/step.sh": script})}
	b.choice = repo.Choice{Query: repo.Query{Capability: capability}, Words: []string{"sh", "step.sh"}, Dir: "sub"}
	b.Environ, b.Banner = os.Environ(), terminal.New(&b.banner, workdir.Place{})
	b.Stdout, b.Stderr = io.Discard, io.Discard
	return b
}

func (b *bench) run(ctx context.Context, t *testing.T) *Outcome {
	t.Helper()
	r, err := repo.Open(b.root, b.root)
	if err == nil {
		_, err = r.Override(b.choice)
	}
	if err == nil {
		b.Gate, err = policy.Open(policy.Options{Dir: b.root})
	}
	if err != nil {
		t.Fatal(err)
	}
	return b.Run(ctx, r, b.choice.Query, 1)
}

func (b *bench) ran() bool {
	_, err := os.Stat(filepath.Join(b.root, "sub", "ran"))
	return err == nil
}

// slowAnswer does something while the prompt waits, and then approves.
type slowAnswer func()

func (meanwhile slowAnswer) Read(buffer []byte) (int, error) {
	meanwhile()
	return copy(buffer, "y\n"), nil
}

func TestThePromptIsConsentEvenForAnInstall(t *testing.T) {
	for answer, want := range map[string]bool{"y\n": true, "YES\r\n": true, "\n": false, "no\n": false, "y": false} {
		b := newBench(t, "deps.install", ": > ran")
		b.Terminal = strings.NewReader(answer)
		if outcome := b.run(t.Context(), t); b.ran() != want || (outcome.Status == Passed) != want {
			t.Errorf("the answer %q gives %s: %s", answer, outcome.Status, outcome.Reason)
		}
	}
}

func TestYesAtATerminalIsNoPrompt(t *testing.T) {
	b := newBench(t, "deps.install", ": > ran")
	b.Yes, b.Terminal = true, slowAnswer(func() { t.Error("it prompted") })
	if outcome := b.run(t.Context(), t); b.ran() || outcome.Decision.Allow {
		t.Errorf("got %s: %s", outcome.Status, outcome.Reason)
	}
}

func TestThePromptComesAfterPolicyAndTheBanner(t *testing.T) {
	b := newBench(t, "test.all", ": > ran")
	b.Terminal = slowAnswer(func() {
		for _, want := range []string{"sh step.sh", filepath.Join(b.root, "sub"), "reads and writes", "command.override", "not a sandbox"} {
			if !strings.Contains(b.banner.String(), want) {
				t.Errorf("the banner lacks %q:\n%s", want, &b.banner)
			}
		}
	})
	if b.run(t.Context(), t); !b.ran() {
		t.Error("it did not run")
	}
}

func TestAChangeDuringThePromptStopsTheStart(t *testing.T) {
	move := func(root, destination string) {
		if err := os.Rename(filepath.Join(root, "sub"), destination); err != nil {
			t.Fatal(err)
		}
		testkit.Link(t, root, "sub", destination)
	}
	for name, change := range map[string]func(root string){
		"the script changes":      func(root string) { testkit.Write(t, root, map[string]string{"sub/step.sh": "true; : > ran"}) },
		"the folder leaves":       func(root string) { move(root, filepath.Join(t.TempDir(), "out")) },
		"the folder moves inside": func(root string) { move(root, filepath.Join(root, "other")) },
	} {
		// With a command that has no evidence, only the check of the folder can notice.
		b := newBench(t, "test.all", ": > ran")
		if strings.Contains(name, "folder") {
			b.choice.Words = []string{"touch", "ran"}
		}
		b.Terminal = slowAnswer(func() { change(b.root) })
		if outcome := b.run(t.Context(), t); b.ran() || outcome.Status != Declined || !outcome.Decision.Allow {
			t.Errorf("%s: got %s: %s", name, outcome.Status, outcome.Reason)
		}
	}
}

func TestABatchFileGetsNoShellSyntax(t *testing.T) {
	for _, test := range []struct {
		program, argument string
		refused           bool
	}{{"npm.CMD", "a&b", true}, {"run.bat", "%PATH%", true}, {"npm.cmd", "test:unit", false}, {"go.exe", "A|B", false}} {
		if err := checkBatchArguments(test.program, []string{test.argument}); (err != nil) != test.refused {
			t.Errorf("%+v gives %v", test, err)
		}
	}
}

type cancelOnWrite context.CancelFunc

func (cancel cancelOnWrite) Write(chunk []byte) (int, error) {
	cancel()
	return len(chunk), nil
}

func TestCancellationEndsTheCommand(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	b := newBench(t, "test.all", "echo started; sleep 60; : > ran")
	b.Yes, b.Stdout = true, cancelOnWrite(cancel)
	if outcome := b.run(ctx, t); b.ran() || outcome.Reason != "it was interrupted" {
		t.Errorf("got %s: %s", outcome.Status, outcome.Reason)
	}
}

func TestConfinementAppliesTheDeclaredEffects(t *testing.T) {
	outside := filepath.Join(testkit.Tree(t, map[string]string{"secret": "x"}), "secret")
	for _, test := range []struct {
		script                    string
		confined, readOnly, works bool
	}{
		{"cat " + outside, false, false, true},
		{"cat " + outside, true, false, false},
		{"touch ../built", true, false, true},
		{"touch ../built", true, true, false},
		{"touch ../built", false, true, true},
	} {
		b := newBench(t, "test.all", test.script)
		b.Yes, b.Launch.Confined, b.choice.ReadOnly = true, test.confined, test.readOnly
		want := map[bool]string{true: Passed, false: Failed}[test.works]
		if test.confined && sandbox.Probe("").Level == sandbox.None {
			want = Declined
		}
		outcome := b.run(t.Context(), t)
		if outcome.Status != want || want != Declined && strings.Contains(b.banner.String(), "not a sandbox") == test.confined {
			t.Errorf("%+v: got %s: %s\n%s", test, outcome.Status, outcome.Reason, &b.banner)
		}
	}
}

func TestFilter(t *testing.T) {
	bin := t.TempDir()
	got := filter([]string{
		"PATH=" + strings.Join([]string{".", bin, "", "node_modules/.bin"}, string(filepath.ListSeparator)),
		"HOME=/h", "GOFLAGS=-mod=mod", "GOPROXY=off", "ALLOWED=1",
		"AWS_SECRET_ACCESS_KEY=x", "SSH_AUTH_SOCK=x", "NODE_OPTIONS=x", "HTTPS_PROXY=http://me:pw@proxy.example",
	}, []string{"ALLOWED", "UNSET"})
	want := []string{"npm_config_update_notifier=false", "PATH=" + bin, "HOME=/h", "GOFLAGS=-mod=mod", "GOPROXY=off", "ALLOWED=1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAConfinedCommandReadsOnlyItsToolchainsDownloads(t *testing.T) {
	home := testkit.Tree(t, map[string]string{"go/pkg/mod/m": "", ".cargo/registry/c": "", ".cargo/credentials.toml": "", ".rustup/t": ""})
	for _, test := range []struct {
		program  string
		net      []string
		readable []string
	}{
		{"go", nil, []string{"go/pkg/mod"}}, {"go", []string{"*"}, nil}, {"npm", nil, nil}, {"cargo", nil, []string{".rustup", ".cargo/registry"}},
	} {
		command := &facts.Command{Calls: []facts.CommandCall{{Program: test.program}}, Effects: facts.Access{Net: test.net}}
		env, readable := confinedEnvironment([]string{"HOME=" + home, "GOCACHE=/cache"}, command)
		for i, folder := range test.readable {
			test.readable[i] = filepath.Join(home, folder)
		}
		if !slices.Equal(readable, test.readable) || slices.Contains(env, "GOCACHE=/cache") {
			t.Errorf("%s with net %v reads %q, with %q", test.program, test.net, readable, env)
		}
	}
}
