package hookinstall

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
)

// TestMain lets this binary stand in for a hook that refuses, admits or fails.
func TestMain(m *testing.M) {
	switch os.Getenv("STAND_IN_HOOK") {
	case "":
		os.Exit(m.Run())
	case "refuse":
		fmt.Printf(`{"reason": %q}`, hook.DenialOpening)
	case "fail":
		fmt.Fprintln(os.Stderr, "broken.rego:1")
		os.Exit(2)
	}
}

func inspect(t *testing.T, places Places, binary, harness, behaviour string) Status {
	t.Helper()
	t.Setenv("STAND_IN_HOOK", behaviour)
	statuses := Inspector{Places: places, Binary: binary, Sites: []string{places.Home}}.Inspect(t.Context(), harness)
	if len(statuses) != 1 {
		t.Fatalf("got %v", statuses)
	}
	return statuses[0]
}

func standIn(t *testing.T, harness string) Command {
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
	command := standIn(t, "claude")
	install(t, places, User, command)
	expectStatus(t, inspect(t, places, command.Binary, "claude", "refuse"), 3, "")
	expectStatus(t, inspect(t, places, command.Binary, "claude", "admit"), 0, "admitted a revoked skill")
	expectStatus(t, inspect(t, places, command.Binary, "claude", "fail"), 0, "broken.rego:1")
	expectStatus(t, inspect(t, places, "another", "claude", "refuse"), 3, "not this skillvisa")
}

func TestInspectNoticesAMovedBinaryAndAWeakenedHook(t *testing.T) {
	places, dir := newPlaces(t, nil)
	command := standIn(t, "cursor")
	install(t, places, User, Command{Binary: filepath.Join(dir, "skillvisa"), Harness: "cursor"})
	expectStatus(t, inspect(t, places, command.Binary, "cursor", "refuse"), 0, "the binary has moved")

	settings := read(t, install(t, places, User, command).Target)
	testkit.Write(t, dir, map[string]string{"home/.cursor/hooks.json": strings.Replace(settings, `"failClosed": true`, `"failClosed": false`, 1)})
	expectStatus(t, inspect(t, places, command.Binary, "cursor", "refuse"), 3, "fail-closed option")
}

func TestInspectRunsNothingThatAProjectChose(t *testing.T) {
	places, _ := newPlaces(t, nil)
	command := standIn(t, "gemini")
	install(t, places, Project, command)
	expectStatus(t, inspect(t, places, command.Binary, "gemini", "refuse"), 1, "")
	expectStatus(t, inspect(t, places, "another", "gemini", "refuse"), 0, "not tried")
	command.Flags = append(command.Flags, "--output", "file")
	install(t, places, Project, command)
	expectStatus(t, inspect(t, places, command.Binary, "gemini", "refuse"), 0, "not tried")
}

func TestInspectGuard(t *testing.T) {
	places, dir := newPlaces(t, nil)
	command := standIn(t, "skillware")
	plan, err := InstallGuard(places.Home, command)
	apply(t, plan, err)
	expectStatus(t, inspect(t, places, command.Binary, "skillware", "refuse"), 1, "")
	testkit.Write(t, dir, map[string]string{"home/" + guardModule: "def install(command): pass\n"})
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
		for scope, want := range map[Scope]bool{User: c.user, Managed: c.managed} {
			if got := places.SwitchedOff(c.harness, scope); (len(got) > 0) != want {
				t.Errorf("%s %s %v: got %v", c.harness, scope, c.files, got)
			}
		}
	}
}
