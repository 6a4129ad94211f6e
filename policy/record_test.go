package policy_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// useEveryEntrance returns the log's folder and each entrance's error.
func useEveryEntrance(t *testing.T, files map[string]string) (string, []error) {
	files["app/.claude/skills/pdf/SKILL.md"] = "---\nname: pdf\ndescription: Reads PDF files.\n---\n"
	top := testkit.Machine(t, files)
	gate, err := policy.Open(policy.Options{Dir: filepath.Join(top, "app"), Harness: "claude", Warn: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	skills, err := gate.Auditor().Resolve(t.Context(), "pdf")
	if err != nil {
		t.Fatal(err)
	}
	_, checkErr := gate.Check(t.Context(), "pdf")
	_, installErr := gate.Judge(t.Context(), decision.Request{Action: decision.ActionInstall}, skills...)
	visa, _, runErr := gate.Admit(t.Context(), decision.Input{Skill: skills[0]})
	if runErr != nil && visa != nil {
		t.Error("a launch that could not be logged got a visa")
	}
	approveErr := gate.RecordApproval(skills[0], "read in full")
	gate.RecordRefusal("pdf", errors.New("timed out"))
	return filepath.Join(top, "home", ".local", "state", "skillvisa"), []error{checkErr, installErr, runErr, approveErr}
}

func TestEveryEntranceIsLoggedInOPAsShape(t *testing.T) {
	dir, errs := useEveryEntrance(t, map[string]string{})
	host, _ := os.Hostname()
	opaKeys := []string{"decision_id", "timestamp", "labels", "path", "type", "requested_by", "input", "result", "erased", "custom"}
	var got []string
	errs = append(errs, decisionlog.Log{Dir: dir}.Read(func(line decisionlog.Line) error {
		entry := line.Entry
		got = append(got, fmt.Sprint(entry.Input.Request.Action, ":", entry.Result.Note))
		if entry.Labels.Host != host || entry.RequestedBy == "" || entry.Input.Request.Harness != "claude" || entry.Result.PolicyDigest == "" {
			t.Errorf("an entry lacks who, where or under what: %s", line.Text)
		}
		var event map[string]any
		err := json.Unmarshal(line.Text, &event)
		for key := range event {
			if !slices.Contains(opaKeys, key) {
				t.Errorf("OPA's decision log has no key %q", key)
			}
		}
		return err
	}))
	want := []string{"load:", "install:", "run:", "approve:read in full", "load:timed out"}
	if err := errors.Join(errs...); err != nil || !slices.Equal(got, want) {
		t.Errorf("logged %q, want %q; error: %v", got, want, err)
	}
}

func TestOnlyARequiredLogRefusesWhenItCannotBeWritten(t *testing.T) {
	for mode, refuses := range map[string]bool{"required": true, "best-effort": false} {
		_, errs := useEveryEntrance(t, map[string]string{"home/.local": "a file", "app/.skillvisa/config.yaml": "log: {mode: " + mode + "}"})
		for i, err := range errs {
			if (err != nil) != refuses {
				t.Errorf("%s: entrance %d gave %v", mode, i, err)
			}
		}
	}
}
