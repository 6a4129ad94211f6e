package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["event"] = sendEvent }

var sampleEvents = map[string]string{
	"claude skill":  `"hook_event_name":"PreToolUse","tool_name":"Skill","tool_input":{"skill":VALUE}`,
	"claude agent":  `"hook_event_name":"PreToolUse","tool_name":"Agent","tool_input":{"subagent_type":VALUE}`,
	"claude typed":  `"hook_event_name":"UserPromptExpansion","expansion_type":"slash_command","command_name":VALUE`,
	"claude shell":  `"hook_event_name":"PreSkillShellCommand","tool_name":"Bash","command_name":VALUE`,
	"claude bash":   `"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":VALUE}`,
	"claude read":   `"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":VALUE}`,
	"gemini skill":  `"hook_event_name":"BeforeTool","tool_name":"activate_skill","tool_input":{"name":VALUE}`,
	"copilot skill": `"toolName":"skill","toolArgs":{"skill":VALUE}`,
	"codex prompt":  `"hook_event_name":"UserPromptSubmit","prompt":VALUE`,
	"codex shell":   `"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":VALUE}`,
	"cursor prompt": `"hook_event_name":"beforeSubmitPrompt","prompt":VALUE`,
	"cursor shell":  `"hook_event_name":"beforeShellExecution","command":VALUE`,
	"cursor read":   `"hook_event_name":"beforeReadFile","file_path":VALUE`,
}

// event HARNESS KIND VALUE [FLAG...] sends a hook one event from the present folder. With ! it must exit 2.
func sendEvent(ts *testscript.TestScript, negated bool, args []string) {
	value, _ := json.Marshal(args[2])
	dir, _ := json.Marshal(ts.MkAbs("."))
	event := `{"cwd":` + string(dir) + "," + strings.Replace(sampleEvents[args[0]+" "+args[1]], "VALUE", string(value), 1) + "}"
	hook := exec.Command("skillvisa", append([]string{"hook", args[0]}, args[3:]...)...)
	hook.Dir, hook.Stdin, hook.Stdout, hook.Stderr = ts.MkAbs("."), strings.NewReader(event), ts.Stdout(), ts.Stderr()
	for _, name := range []string{"PATH", "HOME", "USERPROFILE", "TEST_SYSTEM", "XDG_CONFIG_HOME", "CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_DISABLE_POLICY_SKILLS"} {
		hook.Env = append(hook.Env, name+"="+ts.Getenv(name))
	}
	err := hook.Run()
	if code := hook.ProcessState.ExitCode(); negated && code != 2 || !negated && code != 0 {
		ts.Fatalf("exit code %d: %v", code, err)
	}
}

// BenchmarkHook times a whole process, as a harness waits for one.
func BenchmarkHook(b *testing.B) {
	app := filepath.Join(servedMachine(b), "app")
	for _, c := range []struct{ name, harness, event, value string }{
		{"skill", "claude", "claude skill", `"one"`},
		{"no skill", "codex", "codex shell", `"git status"`},
		{"ordinary command", "claude", "claude bash", `"go test ./... > out.txt"`},
		{"ordinary read", "claude", "claude read", `"README.md"`},
	} {
		b.Run(c.name, func(b *testing.B) {
			var busy time.Duration
			for b.Loop() {
				hook := exec.Command("skillvisa", "-C", app, "hook", c.harness)
				hook.Stdin = strings.NewReader("{" + strings.Replace(sampleEvents[c.event], "VALUE", c.value, 1) + "}")
				if output, err := hook.CombinedOutput(); err != nil || len(output) > 0 {
					b.Fatalf("got %s, %v", output, err)
				}
				busy += hook.ProcessState.UserTime() + hook.ProcessState.SystemTime()
			}
			b.ReportMetric(busy.Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}
