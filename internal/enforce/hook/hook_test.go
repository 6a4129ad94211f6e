package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// fakeMachine has the skills good and bad under skills/, and denies bad.
type fakeMachine struct {
	dir     string
	env     map[string]string
	check   func() error
	checked []string
}

func newMachine(t testing.TB) *fakeMachine {
	dir := testkit.Tree(t, map[string]string{
		"skills/good/SKILL.md": "", "skills/bad/SKILL.md": "", "skills/bad/scripts/my run.sh": "", "src/main.go": "",
	})
	return &fakeMachine{
		dir:   dir,
		env:   map[string]string{"HOME": dir},
		check: func() error { return nil },
	}
}

// judge stands in for the gate. A subagent preloads the skill of its own name.
func (m *fakeMachine) judge(_ context.Context, step policy.Step) (results []*decision.Result, err error) {
	holding := func(paths []string) (names []string) {
		for _, name := range []string{"good", "bad"} {
			skill := filepath.Join(m.dir, "skills", name)
			if slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(filepath.Clean(path), skill) }) {
				names = append(names, name)
			}
		}
		return names
	}
	known := func(names []string) []string {
		return slices.DeleteFunc(names, func(name string) bool { return name != "good" && name != "bad" })
	}
	names := slices.Concat(step.Names, known(step.Agents), holding(step.Folders), holding(step.Paths))
	for _, mention := range step.Mentions {
		if linked := holding(mention.Links); linked != nil {
			mention.Names = linked
		}
		names = append(names, known(mention.Names)...)
	}
	for _, name := range names {
		if err := m.check(); err != nil {
			return nil, err
		}
		m.checked = append(m.checked, name)
		result := &decision.Result{Skill: &facts.Skill{ID: name}, Decision: decision.Decision{Allow: true}}
		if results = append(results, result); name == "bad" && slices.Contains(step.Dirs, m.dir) {
			result.Skill.Path = "/skills/bad"
			result.Decision = decision.Decision{Findings: []decision.Finding{{Rule: "test.rule", Level: decision.Deny, Message: "it is bad"}}}
			break
		}
	}
	return results, nil
}

func (m *fakeMachine) hook(harness string) Hook {
	return Hook{
		Harness:    harness,
		Dir:        m.dir,
		Getenv:     func(name string) string { return m.env[name] },
		Failed:     func(string, string, error) {},
		Denied:     func(context.Context, policy.Step) []string { return []string{"bad"} },
		Subcommand: func(arguments []string) string { return strings.Join(arguments, " ") },
		Check:      m.judge,
	}
}

func (m *fakeMachine) answer(harness, event string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	code = m.hook(harness).Answer(context.Background(), strings.NewReader(event), &out, &errs)
	return strings.TrimSpace(out.String()), errs.String(), code
}

const (
	toolRefusal    = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":REASON}}`
	promptRefusal  = `{"decision":"block","reason":REASON}`
	copilotRefusal = `{"permissionDecision":"deny","permissionDecisionReason":REASON}`
	cursorAllow    = `{"permission":"allow"}`
)

// loadEvents has every event that can load a skill, with NAME for the skill's name.
var loadEvents = []struct{ harness, event, admission, refusal string }{
	{"claude", `{"hook_event_name":"PreToolUse","tool_name":"Skill","tool_input":{"skill":"NAME","args":"src"}}`, "", toolRefusal},
	{"claude", `{"hook_event_name":"PreToolUse","tool_name":"Skill","tool_input":{"skill":" /NAME"}}`, "", toolRefusal},
	{"claude", `{"hook_event_name":"PreToolUse","tool_name":"Agent","tool_input":{"subagent_type":"NAME"}}`, "", toolRefusal},
	{"claude", `{"hook_event_name":"PreToolUse","tool_name":"Task","tool_input":{"subagent_type":"NAME"}}`, "", toolRefusal},
	{"claude", `{"hook_event_name":"UserPromptExpansion","expansion_type":"slash_command","command_name":"NAME"}`, "", promptRefusal},
	{"claude", `{"hook_event_name":"PreSkillShellCommand","tool_name":"Bash","command_name":"NAME"}`, "", strings.Replace(toolRefusal, "PreToolUse", "PreSkillShellCommand", 1)},
	{"gemini", `{"hook_event_name":"BeforeTool","tool_name":"activate_skill","tool_input":{"name":"NAME"}}`, "", `{"decision":"deny","reason":REASON}`},
	{"copilot", `{"toolName":"skill","toolArgs":{"skill":"NAME"}}`, "", copilotRefusal},
	{"copilot", `{"toolName":"skill","toolArgs":"{\"skill\":\"NAME\"}"}`, "", copilotRefusal},
	{"copilot", `{"hook_event_name":"PreToolUse","tool_name":"Skill","tool_input":{"skill":"NAME"}}`, "", copilotRefusal},
	{"codex", `{"hook_event_name":"UserPromptSubmit","transcript_path":null,"prompt":"use $NAME."}`, "", promptRefusal},
	{"codex", `{"hook_event_name":"UserPromptSubmit","prompt":"use [$other](skills/NAME/SKILL.md)"}`, "", promptRefusal},
	{"codex", `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"cat skills/NAME/SKILL.md"}}`, "", toolRefusal},
	{"codex", `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":["bash","-lc","cat SKILL.md"],"workdir":"skills/NAME"}}`, "", toolRefusal},
	{"cursor", `{"hook_event_name":"beforeReadFile","file_path":"skills/NAME/SKILL.md","content":"x"}`, cursorAllow, `{"permission":"deny","user_message":REASON}`},
	{"cursor", `{"hook_event_name":"beforeShellExecution","command":"cat skills/NAME/SKILL.md"}`, cursorAllow, `{"agent_message":REASON,"permission":"deny","user_message":REASON}`},
	{"cursor", `{"hook_event_name":"beforeSubmitPrompt","prompt":"/NAME now"}`, `{"continue":true}`, `{"continue":false,"user_message":REASON}`},
	{"cursor", `{"hook_event_name":"beforeSubmitPrompt","prompt":"","attachments":[{"file_path":"skills/NAME/SKILL.md"}]}`, `{"continue":true}`, `{"continue":false,"user_message":REASON}`},
	{"claude", `{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":"skills/NAME/SKILL.md"}}`, "", toolRefusal},
	{"claude", `{"hook_event_name":"PreToolUse","tool_name":"Grep","tool_input":{"path":"skills/NAME"}}`, "", toolRefusal},
	{"claude", `{"hook_event_name":"PreToolUse","tool_name":"Bash","cwd":".","tool_input":{"command":"cat < skills/NAME/SKILL.md"}}`, "", toolRefusal},
	{"claude", `{"hook_event_name":"UserPromptSubmit","prompt":"see @skills/NAME/SKILL.md#L1-2, now"}`, "", promptRefusal},
	{"claude", `{"hook_event_name":"UserPromptSubmit","prompt":"go","agent_type":"NAME"}`, "", promptRefusal},
	{"gemini", `{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":"make","dir_path":"skills/NAME"}}`, "", `{"decision":"deny","reason":REASON}`},
	{"copilot", `{"toolName":"grep","toolArgs":{"paths":["skills/NAME"]}}`, "", copilotRefusal},
	{"copilot", `{"prompt":"<skill-context name=\"NAME\">"}`, "", promptRefusal},
	{"opencode", `{"hook_event_name":"tool.execute.before","tool_name":"read","tool_input":{"filePath":"skills/NAME/SKILL.md"}}`, "", `{"refusal":REASON}`},
	{"opencode", `{"hook_event_name":"command.execute.before","command_name":"NAME"}`, "", `{"refusal":REASON}`},
	{"skillware", `{"path":"skills/NAME"}`, `{"allow":true,"files":{}}`, `{"allow":false,"reason":REASON}`},
}

var remedyText = regexp.MustCompile(` (Only the user|For the evidence)[^"]*|,"systemMessage":"(\\"|[^"])*"`)

func TestEachEventInItsOwnForm(t *testing.T) {
	const (
		denial  = `"skillvisa denied the skill \"bad\" at /skills/bad. [test.rule] it is bad."`
		failure = `skillvisa could not decide, so it refuses: broken.rego:3: no`
	)
	m := newMachine(t)
	for _, c := range loadEvents {
		expect := func(what, name, wantOut, wantErr string, wantCode int) {
			t.Helper()
			stdout, stderr, code := m.answer(c.harness, strings.ReplaceAll(c.event, "NAME", name))
			// Who is told the remedy has a test of its own.
			if stdout = remedyText.ReplaceAllString(stdout, ""); stdout != wantOut || stderr != wantErr || code != wantCode {
				t.Errorf("%s %s, %s:\n got %d %s %q\nwant %d %s %q", c.harness, c.event, what, code, stdout, stderr, wantCode, wantOut, wantErr)
			}
		}
		m.check, m.checked = func() error { return nil }, nil
		expect("allowed", "good", c.admission, "", 0)
		if !slices.Contains(m.checked, "good") {
			t.Errorf("%s %s: admitted without asking", c.harness, c.event)
		}
		expect("denied", "bad", strings.ReplaceAll(c.refusal, "REASON", denial), "", 0)
		m.check = func() error { return errors.New("broken.rego:3: no") }
		expect("broken policy", "good", strings.ReplaceAll(c.refusal, "REASON", `"`+failure+`"`), failure+"\n", 2)
	}
}

func TestOtherEventsPassWithoutPolicy(t *testing.T) {
	m := newMachine(t)
	m.check = func() error { return errors.New("policy was loaded") }
	for _, c := range []struct{ harness, event, want string }{
		{"claude", `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}`, ""},
		{"claude", `{"hook_event_name":"PreToolUse","tool_name":"Agent","tool_input":{"prompt":"look"}}`, ""},
		{"claude", `{"hook_event_name":"UserPromptExpansion","expansion_type":"mcp_prompt","command_name":"bad"}`, ""},
		{"claude", "\xef\xbb\xbf" + `{"hook_event_name":"SessionStart"}` + "\r\n", ""},
		{"claude", `{"hook_event_name":"UserPromptExpansion","command_source":"builtin","command_name":"init"}`, ""},
		{"gemini", `{"hook_event_name":"BeforeTool","tool_name":"glob","tool_input":{}}`, ""},
		{"copilot", `{"toolName":"sql","toolArgs":"not JSON"}`, ""},
		{"codex", `{"hook_event_name":"UserPromptSubmit","prompt":"echo $HOME costs $5, not $badge"}`, ""},
		{"codex", `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls skills src/main.go"}}`, ""},
		{"cursor", `{"hook_event_name":"beforeReadFile","file_path":"src/main.go"}`, cursorAllow},
		{"cursor", `{"hook_event_name":"beforeSubmitPrompt","prompt":"good/bad, me@bad.example"}`, `{"continue":true}`},
		{"cursor", `{"hook_event_name":"afterFileEdit"}`, `{}`},
	} {
		if stdout, stderr, code := m.answer(c.harness, c.event); stdout != c.want || stderr != "" || code != 0 {
			t.Errorf("%s %s: got %d %s %s", c.harness, c.event, code, stdout, stderr)
		}
	}
}

func TestMalformedEventsAreRefused(t *testing.T) {
	m := newMachine(t)
	events := map[string][]string{
		"claude": {
			`{"hook_event_name":"PreToolUse"}`, `{"hook_event_name":"PreToolUse","tool_name":"Skill"}`,
			`{"hook_event_name":"PreToolUse","tool_name":"Skill","tool_input":{"skill":7}}`,
			`{"hook_event_name":"PreToolUse","tool_name":"Skill","tool_input":{"Skill":"good"}}`,
			`{"hook_event_name":"UserPromptExpansion","command_name":" "}`, `{"hook_event_name":"PreSkillShellCommand"}`,
		},
		"gemini":  {`{"hook_event_name":"BeforeTool","tool_name":"activate_skill","tool_input":null}`},
		"copilot": {`{"toolName":"skill","toolArgs":"{"}`},
		"codex":   {`{"hook_event_name":"UserPromptSubmit"}`, `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":1}}`},
		"cursor":  {`{"hook_event_name":"beforeReadFile"}`, `{"hook_event_name":"beforeSubmitPrompt","prompt":"","attachments":"x"}`},
	}
	for _, harness := range Harnesses() {
		for _, event := range append(events[harness], "", "null", "[]", "{}", `{"hook_event_name":`, "{} {}") {
			stdout, stderr, code := m.answer(harness, event)
			if code != 2 || !strings.Contains(stderr, "the event") || !json.Valid([]byte(stdout)) || !strings.Contains(stdout, "refuses") {
				t.Errorf("%s %q: got %d %s %s", harness, event, code, stdout, stderr)
			}
		}
	}
}

func TestKeyInAnotherCaseDoesNotChooseTheSkill(t *testing.T) {
	stdout, _, _ := newMachine(t).answer("claude", `{"hook_event_name":"PreToolUse","tool_name":"Skill","tool_input":{"skill":"bad","SKILL":"good"}}`)
	if !strings.Contains(stdout, DenialOpening) {
		t.Errorf("got %q", stdout)
	}
}

func TestSkillsOfTheStartFolderAreJudgedAfterTheAgentMoves(t *testing.T) {
	m := newMachine(t)
	const event = `{"hook_event_name":"UserPromptExpansion","cwd":"src","command_name":"bad"}`
	if stdout, _, _ := m.answer("claude", event); stdout != "" || !slices.Equal(m.checked, []string{"bad"}) {
		t.Errorf("a name with no folder must be put to policy: got %q after %v", stdout, m.checked)
	}
	m.env["CLAUDE_PROJECT_DIR"] = m.dir
	if stdout, _, _ := m.answer("claude", event); !strings.Contains(stdout, DenialOpening) {
		t.Errorf("got %q", stdout)
	}
}

func TestANameIsTrimmedOnlyAsTheHarnessTrimsIt(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{`good\u0085`, `\ufeffgood `} {
		m.answer("claude", `{"hook_event_name":"PreToolUse","tool_name":"Skill","tool_input":{"skill":"`+name+`"}}`)
	}
	if got := strings.Join(m.checked, ","); got != "good\u0085,good" {
		t.Errorf("checked %q", got)
	}
}

func TestCursorPassesOverAWorkspaceFolderThatIsGone(t *testing.T) {
	m := newMachine(t)
	roots, _ := json.Marshal([]string{filepath.Join(m.dir, "gone"), m.dir})
	for file, want := range map[string]string{"src/main.go": "allow", "skills/bad/SKILL.md": "deny"} {
		stdout, _, code := m.answer("cursor", `{"hook_event_name":"beforeReadFile","file_path":"`+file+`","workspace_roots":`+string(roots)+"}")
		if !strings.Contains(stdout, `"permission":"`+want) || code != 0 {
			t.Errorf("%s: got %s, exit code %d", file, stdout, code)
		}
	}
}

func TestPanicRefuses(t *testing.T) {
	m := newMachine(t)
	m.check = func() error { panic("oops") }
	stdout, stderr, code := m.answer("gemini", strings.ReplaceAll(loadEvents[6].event, "NAME", "good"))
	if code != 2 || !strings.Contains(stdout, `"deny"`) || !strings.Contains(stderr, "oops") {
		t.Errorf("got %d %s %s", code, stdout, stderr)
	}
}

func TestDeadlineRefusesWhileAnythingHangs(t *testing.T) {
	m := newMachine(t)
	silent, writer := io.Pipe()
	defer writer.Close()
	for name, stdin := range map[string]io.Reader{"check": strings.NewReader(loadEvents[0].event), "stdin": silent} {
		ctx, expire := context.WithCancel(t.Context())
		m.check = func() error { expire(); <-t.Context().Done(); return nil }
		if name == "stdin" {
			expire()
		}
		var stdout bytes.Buffer
		code := m.hook("claude").Answer(ctx, stdin, &stdout, io.Discard)
		if code != 2 || !strings.Contains(stdout.String(), "no decision in time") || name == "check" && !strings.Contains(stdout.String(), "permissionDecision") {
			t.Errorf("hanging %s: got %d %s", name, code, &stdout)
		}
		expire()
	}
}

func TestReasonIsShortAndInert(t *testing.T) {
	finding := decision.Finding{Rule: "a.b", Level: decision.Deny, Message: "\x1b[2J\n" + strings.Repeat("é", 5000), Remedy: "skillvisa approve x"}
	reason := denialReason(&decision.Result{
		Skill:    &facts.Skill{ID: "x", Path: "/a b"},
		Decision: decision.Decision{Findings: append(slices.Repeat([]decision.Finding{finding}, 5), decision.Finding{Level: decision.Warn})},
	})
	if len(reason) > 1600 || strings.ContainsAny(reason, "\x1b\n") || strings.Contains(reason, "approve") ||
		!strings.HasSuffix(reason, "And 2 more.") {
		t.Errorf("got %q", reason)
	}
}

func FuzzAnswer(f *testing.F) {
	for _, c := range loadEvents {
		f.Add(strings.ReplaceAll(c.event, "NAME", "bad"))
	}
	m := newMachine(f)
	f.Fuzz(func(t *testing.T, event string) {
		if strings.ContainsAny(event, "*?") {
			t.Skip("a pattern could list folders outside the test's own")
		}
		for _, harness := range Harnesses() {
			stdout, stderr, code := m.answer(harness, event)
			if stdout != "" && !json.Valid([]byte(stdout)) || code != 0 && stdout == "" || strings.Contains(stderr, "internal error") {
				t.Errorf("%s: got %d %s %s", harness, code, stdout, stderr)
			}
		}
	})
}
