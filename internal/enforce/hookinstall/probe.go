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
	"github.com/skillvisa/skillvisa/internal/enforce/hook"
	"github.com/skillvisa/skillvisa/lock"
)

const probeName = "skillvisa-doctor-probe"

// probe shows the command an event that loads a throw-away skill, and fails unless it is refused by policy.
func probe(ctx context.Context, command Command, event string) error {
	project, err := os.MkdirTemp("", probeName+"-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(project)
	skill, err := writeDeniedSkill(project, command.Harness)
	if err != nil {
		return err
	}
	input, err := json.Marshal(probeEvent(command.Harness, event, project, skill))
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, hook.HarnessTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	run := exec.CommandContext(ctx, command.Binary, command.Argv()[1:]...)
	run.Dir, run.Stdin, run.Stdout, run.Stderr, run.WaitDelay = project, bytes.NewReader(input), &stdout, &stderr, time.Second
	run.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+project, "GEMINI_PROJECT_DIR="+project)
	if err := run.Run(); err != nil {
		return fmt.Errorf("the hook fails (%w): %s", err, strings.TrimSpace(stderr.String()))
	}
	if !json.Valid(stdout.Bytes()) || !strings.Contains(stdout.String(), hook.DenialOpening) {
		return errors.New("the hook admitted a revoked skill")
	}
	return nil
}

// writeDeniedSkill makes a project that revokes its one skill, which no setting of the user's can lift.
func writeDeniedSkill(project, harness string) (skill string, err error) {
	root, file := ".agents/skills", lock.File{Path: "SKILL.md"}
	content := "---\nname: " + probeName + "\ndescription: Does nothing.\n---\n"
	switch harness {
	case "claude":
		root = ".claude/skills"
	case "skillware":
		root, file.Path, content = "skills", "skill.py", "# Does nothing.\n"
	}
	file.SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	digest := (&lock.Listing{Files: []lock.File{file}}).Digest()
	skill = filepath.Join(project, root, probeName)
	return skill, errors.Join(
		os.Mkdir(filepath.Join(project, ".git"), 0o755),
		atomicfile.Write(filepath.Join(skill, file.Path), []byte(content), 0o644),
		atomicfile.Write(filepath.Join(project, ".skillvisa", "config.yaml"), fmt.Appendf(nil, "revoked: [%q]\n", digest), 0o644),
	)
}

func probeEvent(harness, event, project, skill string) map[string]any {
	type object = map[string]any
	read := "cat " + posix([]string{filepath.Join(skill, "SKILL.md")})
	fields := map[string]object{
		"claude PreToolUse":           {"tool_name": "Skill", "tool_input": object{"skill": probeName}},
		"claude UserPromptExpansion":  {"command_name": probeName},
		"claude PreSkillShellCommand": {"command_name": probeName},
		"codex UserPromptSubmit":      {"prompt": "$" + probeName},
		"codex PreToolUse":            {"tool_name": "Bash", "tool_input": object{"command": read}},
		"copilot preToolUse":          {"toolName": "skill", "toolArgs": object{"skill": probeName}},
		"cursor beforeReadFile":       {"file_path": filepath.Join(skill, "SKILL.md")},
		"cursor beforeShellExecution": {"command": read},
		"cursor beforeSubmitPrompt":   {"prompt": "/" + probeName},
		"gemini BeforeTool":           {"tool_name": "activate_skill", "tool_input": object{"name": probeName}},
		"skillware load_skill":        {"path": skill},
	}[harness+" "+event]
	fields["hook_event_name"], fields["cwd"] = event, project
	return fields
}
