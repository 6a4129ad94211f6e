package hookinstall

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/lock"
)

const probeName = "skillvisa-doctor-probe"

// probe shows the command an event that loads a throw-away skill, and fails unless it is refused by policy.
func probe(ctx context.Context, h *harness.Harness, command Command, trigger hookspec.Trigger) error {
	project, err := os.MkdirTemp("", probeName+"-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(project)
	skill, err := writeDeniedSkill(project, h)
	if err != nil {
		return err
	}
	event := trigger.Probe(probeName, skill)
	event["hook_event_name"], event["cwd"] = trigger.Event, project
	input, err := json.Marshal(event)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, hookspec.TimeoutSeconds*time.Second)
	defer cancel()
	var stdout, stderr bytes.Buffer
	run := exec.CommandContext(ctx, command.Binary, command.Argv()[1:]...)
	run.Dir, run.Stdin, run.Stdout, run.Stderr, run.WaitDelay = project, bytes.NewReader(input), &stdout, &stderr, time.Second
	if variable := h.Hook.StartVariable; variable != "" {
		run.Env = append(os.Environ(), variable+"="+project)
	}
	if err := run.Run(); err != nil {
		return fmt.Errorf("the hook fails (%w): %s", err, strings.TrimSpace(stderr.String()))
	}
	if !json.Valid(stdout.Bytes()) || !strings.Contains(stdout.String(), hook.DenialOpening) {
		return errors.New("the hook admitted a revoked skill")
	}
	return nil
}

// writeDeniedSkill makes a project that revokes its one skill, which no setting of the user's can lift.
func writeDeniedSkill(project string, h *harness.Harness) (skill string, err error) {
	file := lock.File{Path: "SKILL.md"}
	content := "---\nname: " + probeName + "\ndescription: Does nothing.\n---\n"
	if h.Python {
		file.Path, content = "skill.py", "# Does nothing.\n"
	}
	file.SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	digest := (&lock.Listing{Files: []lock.File{file}}).Digest()
	skill = filepath.Join(project, h.ProjectRoot, probeName)
	return skill, errors.Join(
		os.Mkdir(filepath.Join(project, ".git"), 0o755),
		atomicfile.Write(filepath.Join(skill, file.Path), []byte(content), 0o644),
		atomicfile.Write(filepath.Join(project, ".skillvisa", "config.yaml"), fmt.Appendf(nil, "revoked: [%q]\n", digest), 0o644),
	)
}
