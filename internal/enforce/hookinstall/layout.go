package hookinstall

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/skillvisa/skillvisa/internal/enforce/hook"
)

// Scope says whose settings hold a hook.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
	Managed Scope = "managed"
)

// ownFile is the name of a settings file that holds nothing but our hook.
const ownFile = "skillvisa.json"

// Places says where settings lie on this machine.
type Places struct {
	Home    string
	Project string
	Getenv  func(string) string
	// System picks this platform's machine-wide folder.
	System func(linux, darwin, windows string) string
}

// under joins a path onto base, and is empty if base is not known.
func under(base string, elem ...string) string {
	if base == "" {
		return ""
	}
	return filepath.Join(append([]string{base}, elem...)...)
}

func (p Places) userFolder(variable, fallback string) string {
	return cmp.Or(p.Getenv(variable), under(p.Home, fallback))
}

func (p Places) claudeManaged() string {
	return p.System("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`)
}

func (p Places) codexManaged() string {
	return p.System("/etc/codex", "/etc/codex", `C:\ProgramData\OpenAI\Codex`)
}

// trigger is an event that the hook listens to.
type trigger struct{ event, matcher string }

// handler is one hook in a settings file, with the keys of every harness.
type handler struct {
	Type       string `json:"type,omitempty"`
	Name       string `json:"name,omitempty"`
	Matcher    string `json:"matcher,omitempty"`
	Command    string `json:"command,omitempty"`
	Bash       string `json:"bash,omitempty"`
	PowerShell string `json:"powershell,omitempty"`
	Timeout    int64  `json:"timeout,omitempty"`
	TimeoutSec int64  `json:"timeoutSec,omitempty"`
	OnFailure  string `json:"onFailure,omitempty"`
	FailClosed bool   `json:"failClosed,omitempty"`
	// Async is never written. A hook that has it cannot block.
	Async bool `json:"async,omitempty"`
}

func (h handler) line() string { return cmp.Or(h.Command, h.Bash, h.PowerShell) }

// layout is how one harness keeps hooks in its settings.
type layout struct {
	files    map[Scope]string
	triggers []trigger
	handler  func(argv []string) handler
	// grouped is true if handlers sit in groups under a matcher. Otherwise they stand alone, and the file has a version.
	grouped bool
	// comments is true if the harness accepts them in this file.
	comments bool
	// alsoRead are further files from which the harness takes hooks.
	alsoRead map[Scope]string
	// note is what a user must know after installing.
	note string
}

func onWindows[T any](windows, elsewhere T) T {
	if runtime.GOOS == "windows" {
		return windows
	}
	return elsewhere
}

func (p Places) layout(harness string) (layout, error) {
	seconds := int64(hook.HarnessTimeout.Seconds())
	switch harness {
	case "claude":
		return layout{
			files: map[Scope]string{
				User:    under(p.userFolder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
				Project: under(p.Project, ".claude", "settings.json"),
				Managed: under(p.claudeManaged(), "managed-settings.d", ownFile),
			},
			alsoRead: map[Scope]string{
				Project: under(p.Project, ".claude", "settings.local.json"),
				Managed: under(p.claudeManaged(), "managed-settings.json"),
			},
			triggers: []trigger{{"PreToolUse", "Skill|Agent|Task"}, {"UserPromptExpansion", ""}, {"PreSkillShellCommand", ""}},
			handler: func(argv []string) handler {
				return handler{Type: "command", Command: onWindows(posix, posixOrBlock)(argv), Timeout: seconds, OnFailure: "block"}
			},
			grouped: true,
			note:    `A repository can switch this hook off with "disableAllHooks"; one installed with --managed is immune.`,
		}, nil
	case "codex":
		return layout{
			files: map[Scope]string{
				User:    under(p.userFolder("CODEX_HOME", ".codex"), "hooks.json"),
				Project: under(p.Project, ".codex", "hooks.json"),
				Managed: under(p.codexManaged(), "hooks.json"),
			},
			triggers: []trigger{{"UserPromptSubmit", ""}, {"PreToolUse", "Bash"}},
			handler: func(argv []string) handler {
				return handler{Type: "command", Command: onWindows(commandPrompt, posixOrBlock)(argv), Timeout: seconds}
			},
			grouped: true,
			note:    "Codex runs this hook only after you approve it with /hooks, and asks again whenever it changes.",
		}, nil
	case "gemini":
		system := p.System("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`)
		return layout{
			files: map[Scope]string{
				User:    under(p.userFolder("GEMINI_CLI_HOME", ""), ".gemini", "settings.json"),
				Project: under(p.Project, ".gemini", "settings.json"),
				Managed: cmp.Or(p.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), under(system, "settings.json")),
			},
			triggers: []trigger{{"BeforeTool", "^activate_skill$"}},
			handler: func(argv []string) handler {
				line := onWindows(powerShell, posixOrBlock)(argv)
				return handler{Type: "command", Name: geminiHookName, Command: line, Timeout: hook.HarnessTimeout.Milliseconds()}
			},
			grouped:  true,
			comments: true,
			note:     "In a folder that you have not trusted, Gemini CLI runs no hook from settings, yet loads your user skills.",
		}, nil
	case "copilot":
		return layout{
			files: map[Scope]string{
				User:    under(p.userFolder("COPILOT_HOME", ".copilot"), "hooks", ownFile),
				Project: under(p.Project, ".github", "hooks", ownFile),
				Managed: under(p.System("/etc/github-copilot", "/etc/github-copilot", `C:\ProgramData\GitHub\Copilot`), "policy.d", ownFile),
			},
			triggers: []trigger{{"preToolUse", "skill"}},
			handler: func(argv []string) handler {
				return onWindows(handler{Type: "command", PowerShell: powerShell(argv), TimeoutSec: seconds},
					handler{Type: "command", Bash: posixOrBlock(argv), TimeoutSec: seconds})
			},
			note: `A repository can switch this hook off with "disableAllHooks"; one installed with --managed is immune.`,
		}, nil
	case "cursor":
		return layout{
			files: map[Scope]string{
				User:    under(p.Home, ".cursor", "hooks.json"),
				Project: under(p.Project, ".cursor", "hooks.json"),
				Managed: under(p.System("/etc/cursor", "/Library/Application Support/Cursor", `C:\ProgramData\Cursor`), "hooks.json"),
			},
			triggers: []trigger{{"beforeReadFile", ""}, {"beforeShellExecution", ""}, {"beforeSubmitPrompt", ""}},
			handler: func(argv []string) handler {
				return handler{Command: onWindows(powerShell, posix)(argv), Timeout: seconds, FailClosed: true}
			},
			comments: true,
			note:     "Cursor has no event for skills, so this gates only mentions, file reads and shell commands.",
		}, nil
	}
	return layout{}, fmt.Errorf("%q keeps no hook in a settings file", harness)
}

// geminiHookName is the name under which Gemini CLI lists the hook, and by which it can be disabled.
const geminiHookName = "skillvisa"
