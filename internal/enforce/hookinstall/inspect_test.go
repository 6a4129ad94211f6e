package hookinstall

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
)

// TestMain lets this binary act as a hook that refuses, admits or fails.
func TestMain(m *testing.M) {
	switch os.Getenv("FAKE_HOOK") {
	case "":
		os.Exit(m.Run())
	case "refuse":
		fmt.Printf(`{"reason": %q}`, hook.DenialOpening)
	case "fail":
		fmt.Fprintln(os.Stderr, "broken.rego:1")
		os.Exit(2)
	}
}

func inspect(t *testing.T, places workdir.Place, binary, name, behaviour string) Status {
	t.Helper()
	t.Setenv("FAKE_HOOK", behaviour)
	statuses := Inspector{Where: places, Binary: binary, Sites: []string{filepath.Join(places.Home, "site-packages")}}.Inspect(t.Context(), harness.Named(name))
	if len(statuses) != 1 {
		t.Fatalf("got %v", statuses)
	}
	return statuses[0]
}

func fakeHook(t *testing.T, harness string) Command {
	binary, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return Command{Binary: binary, Harness: harness, Flags: []string{UserLayerFlag, "layer"}}
}

func expectStatus(t *testing.T, status Status, proven int, warning string) {
	t.Helper()
	if all := strings.Join(append(status.Failures, status.Warnings...), "\n"); len(status.Proven) != proven || !strings.Contains(all, warning) || warning == "" && all != "" {
		t.Errorf("got %+v, want %d proven and warning %q", status, proven, warning)
	}
}

func TestInspectTellsARefusalFromAnAdmissionAndAFailure(t *testing.T) {
	places, _ := newPlaces(t, nil)
	command := fakeHook(t, "claude")
	install(t, places, hookspec.User, command)
	expectStatus(t, inspect(t, places, command.Binary, "claude", "refuse"), 4, "")
	expectStatus(t, inspect(t, places, command.Binary, "claude", "admit"), 0, "admitted a revoked skill")
	expectStatus(t, inspect(t, places, command.Binary, "claude", "fail"), 0, "broken.rego:1")
	expectStatus(t, inspect(t, places, "another", "claude", "refuse"), 4, "not this skillvisa")
}

func TestInspectNoticesAMovedBinaryAndAWeakenedHook(t *testing.T) {
	places, dir := newPlaces(t, nil)
	command := fakeHook(t, "cursor")
	install(t, places, hookspec.User, Command{Binary: filepath.Join(dir, "skillvisa"), Harness: "cursor"})
	expectStatus(t, inspect(t, places, command.Binary, "cursor", "refuse"), 0, "the binary has moved")

	settings := read(t, install(t, places, hookspec.User, command).Target)
	testkit.Write(t, dir, map[string]string{"home/.cursor/hooks.json": strings.Replace(settings, `"failClosed": true`, `"failClosed": false`, 1)})
	expectStatus(t, inspect(t, places, command.Binary, "cursor", "refuse"), 3, "fail-closed option")
}

func TestInspectRunsNothingThatAProjectChose(t *testing.T) {
	places, _ := newPlaces(t, nil)
	command := fakeHook(t, "gemini")
	install(t, places, hookspec.Project, command)
	expectStatus(t, inspect(t, places, command.Binary, "gemini", "refuse"), 2, "")
	expectStatus(t, inspect(t, places, "another", "gemini", "refuse"), 0, "not tried")
	command.Flags = append(command.Flags, "--output", "file")
	install(t, places, hookspec.Project, command)
	expectStatus(t, inspect(t, places, command.Binary, "gemini", "refuse"), 0, "not tried")
}

func TestInspectGuard(t *testing.T) {
	places, dir := newPlaces(t, nil)
	command := fakeHook(t, "skillware")
	testkit.Write(t, dir, map[string]string{"home/site-packages/x": ""})
	plan, err := guardIn(filepath.Join(places.Home, "site-packages")).Install(command)
	apply(t, plan, err)
	expectStatus(t, inspect(t, places, command.Binary, "skillware", "refuse"), 1, "")
	testkit.Write(t, dir, map[string]string{"home/site-packages/" + guardModule: "def install(command): pass\n"})
	expectStatus(t, inspect(t, places, command.Binary, "skillware", "refuse"), 1, "missing, changed")
}

func TestSettingsThatSwitchHooksOff(t *testing.T) {
	const off = `{"disableAllHooks": true}`
	for _, c := range []struct {
		harness       string
		files         map[string]string
		user, managed bool
	}{
		{"claude", nil, false, false},
		{"claude", map[string]string{"project/.claude/settings.json": off}, true, false},
		{"claude", map[string]string{"project/.claude/settings.json": off, "project/.claude/settings.local.json": `{"disableAllHooks": false}`}, false, false},
		{"claude", map[string]string{"etc/claude-code/managed-settings.json": off}, true, true},
		{"claude", map[string]string{"etc/claude-code/managed-settings.d/a.json": `{"allowManagedHooksOnly": true}`}, true, false},
		{"gemini", map[string]string{"home/.gemini/settings.json": `{"hooksConfig": {"enabled": false}} // no`}, true, true},
		{"gemini", map[string]string{"project/.gemini/settings.json": `{"hooksConfig": {"disabled": [{}, "skillvisa"]}}`}, true, true},
		{"gemini", map[string]string{"project/.gemini/settings.json": `{"hooksConfig": {"enabled": [], "disabled": ["other"]}}`}, false, false},
		{"copilot", map[string]string{"project/.github/copilot/settings.json": off}, true, false},
		{"codex", map[string]string{"home/.codex/config.toml": "[features]\nhooks = false\n"}, true, true},
		{"codex", map[string]string{"home/.codex/config.toml": "features.hooks = true\n"}, false, false},
	} {
		places, _ := newPlaces(t, c.files)
		for scope, want := range map[hookspec.Scope]bool{hookspec.User: c.user, hookspec.Managed: c.managed} {
			if got := targetFor(places, scope, c.harness).switchedOff("skillvisa"); (len(got) > 0) != want {
				t.Errorf("%s %s %v: got %v", c.harness, scope, c.files, got)
			}
		}
	}
}
