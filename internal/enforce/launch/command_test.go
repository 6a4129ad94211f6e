package launch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// command tries to read a file outside the project and to write a protected one, and prints a variable.
func (b *bench) command() Command {
	project := b.script.Place.Dir
	testkit.Write(b, project, map[string]string{
		"../outside": "", "layer/config.yaml": "",
		"check": "#!/bin/sh\ncat ../outside 2>&- && echo read; touch layer/config.yaml 2>&- && echo wrote; echo $TOKEN\n",
	})
	b.must(os.Chmod(filepath.Join(project, "check"), 0o755))
	return Command{
		Command: &facts.Command{Capability: "lint", Environment: "local", Executable: "./check", Arguments: []string{}, WorkingDirectory: "."},
		Dir:     project, Project: project, Protect: []string{filepath.Join(project, "layer")},
		Env: []string{"PATH=/usr/bin:/bin", "TOKEN=long-secret"}, Secrets: []string{"long-secret"},
	}
}

func (b *bench) prepareCommand(command Command) (*Prepared, decision.Input) {
	p, err := PrepareCommand(command)
	b.must(err)
	b.Cleanup(p.Close)
	input := decision.Input{Command: command.Command, Request: decision.Request{Sandbox: p.Sandbox()}}
	if command.Confine != nil {
		input.Request.Access = *command.Confine
	}
	return p, input
}

func TestACommandIsUnconfinedByDefaultAndSaysSo(t *testing.T) {
	b := newBench(t, "")
	p, input := b.prepareCommand(b.command())
	if banner := strings.Join(p.Limits(), "\n"); !strings.Contains(banner, "this is not a sandbox") || !strings.Contains(banner, "outlive") {
		t.Errorf("banner:\n%s", banner)
	}
	if output := p.Redact(b.run(p, input)).Stdout.Text; output != "read\nwrote\n[redacted]\n" {
		t.Errorf("output %q", output)
	}
}

func TestAConfinedCommand(t *testing.T) {
	b := newBench(t, "")
	command := b.command()
	command.Confine = &facts.Access{Write: []string{scopeProject}, Exec: []string{sandbox.Any}}
	p, input := b.prepareCommand(command)
	if p.Sandbox().Level != sandbox.Full {
		t.Skip("this needs the full level")
	}
	if result := b.run(p, input); result.Stdout.Text != "long-secret\n" {
		t.Errorf("%+v", result)
	}
	command.Command.Executable = "../outside"
	if _, err := PrepareCommand(command); err == nil || !strings.Contains(err.Error(), "outside the project") {
		t.Errorf("error = %v", err)
	}
}

func TestACommandNeedsItsOwnVisaAndItsRecheck(t *testing.T) {
	b := newBench(t, "")
	command, moved := b.command(), errors.New("the folder moved")
	command.Recheck = func() error { return moved }
	p, input := b.prepareCommand(command)
	if _, err := p.Run(t.Context(), b.admit(input), process.Options{}); !errors.Is(err, moved) {
		t.Errorf("recheck: %v", err)
	}
	input.Command.Arguments = []string{"--other"}
	if _, err := p.Run(t.Context(), b.admit(input), process.Options{}); !errors.Is(err, errWrongVisa) {
		t.Errorf("other arguments: %v", err)
	}
}
