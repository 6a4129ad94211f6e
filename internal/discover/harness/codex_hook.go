package harness

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

var codexHook = hookspec.Hook{
	Triggers: []hookspec.Trigger{
		{Event: "UserPromptSubmit", Probe: func(name, _ string) hookspec.Object { return hookspec.Object{"prompt": "$" + name} }},
		{Event: "PreToolUse", Matcher: "Bash|apply_patch", Probe: func(_, folder string) hookspec.Object {
			return hookspec.Object{"tool_name": "Bash", "tool_input": hookspec.Object{"command": hookspec.POSIX([]string{"cat", join(folder, "SKILL.md")})}}
		}},
		{Event: "SessionStart"},
	},
	Parse:  parseCodex,
	Refuse: refuseAsClaude,
	// There is no Ask: Codex takes that answer for a failed hook, and runs the command.
	Tell: systemMessage,
	Rewrite: func(_ *hookspec.Event, command string) hookspec.Object {
		// Without "allow" the old command runs. It grants nothing.
		return eventOutput("PreToolUse", hookspec.Object{"permissionDecision": "allow", "updatedInput": hookspec.Object{"command": command}})
	},
	Files: func(where workdir.Place) map[hookspec.Scope][]string {
		return map[hookspec.Scope][]string{
			hookspec.User:    {join(codexHome.at(where), "hooks.json")},
			hookspec.Project: {join(where.Project, ".codex/hooks.json")},
			hookspec.Managed: {join(codexManaged(), "hooks.json")},
		}
	},
	Handler: func(argv []string) hookspec.Handler {
		line := hookspec.OnWindows(hookspec.CommandPrompt, hookspec.POSIXOrBlock)(argv)
		return hookspec.Handler{Type: "command", Command: line, Timeout: hookspec.TimeoutSeconds}
	},
	Grouped: true,
	Pin: func(workdir.Place) hookspec.Pin {
		return hookspec.Pin{File: join(codexManaged(), "requirements.toml"), Table: "features", Key: "hooks"}
	},
	Approved: codexApproved,
	Switches: codexSwitches,
	Notes:    map[hookspec.Scope]string{hookspec.User: codexNeedsApproval, hookspec.Project: codexNeedsApproval},
}

const codexNeedsApproval = "Codex runs this hook only after you approve it with /hooks, and asks again whenever it changes."

func parseCodex(e *hookspec.Event) hookspec.Request {
	found := claudeRequest(e)
	switch found.Event {
	case "UserPromptSubmit":
		found.Moment, found.Prompt, found.Sigils = hookspec.Prompt, e.Text("prompt"), "$"
	case "PreToolUse":
		// Here cwd is where the model wants the command to run. The hook itself is started in the session's folder.
		found.Dirs, found.CommandDir = nil, found.Dirs[0]
		switch e.Required("tool_name") {
		case "Bash":
			input := e.Object("tool_input")
			found.Command = input.Command("command")
			if dir := input.Optional("workdir"); dir != "" {
				found.CommandDir = workdir.Place{}.From(found.CommandDir, dir)
			}
		case "apply_patch":
			found.Writes = PatchedFiles(e.Object("tool_input").Command("command"))
		}
	}
	return found
}

// PatchedFiles lists the files that a patch in the format of OpenAI's models would change.
func PatchedFiles(patch string) (files []string) {
	for line := range strings.Lines(patch) {
		for _, action := range []string{"Add File", "Update File", "Delete File", "Move to"} {
			if file, ok := strings.CutPrefix(strings.TrimSpace(line), "*** "+action+":"); ok {
				files = append(files, strings.TrimSpace(file))
			}
		}
	}
	return files
}

// codexApproved looks for the hash that /hooks records of a handler, its event and its matcher.
func codexApproved(where workdir.Place, file string, trigger hookspec.Trigger, handler hookspec.Handler) bool {
	event := map[string]string{"UserPromptSubmit": "user_prompt_submit", "PreToolUse": "pre_tool_use", "SessionStart": "session_start"}[trigger.Event]
	identity := hookspec.Object{"event_name": event, "hooks": []hookspec.Object{
		{"type": handler.Type, "command": handler.Command, "timeout": handler.Timeout, "async": handler.Async},
	}}
	if trigger.Matcher != "" {
		identity["matcher"] = trigger.Matcher
	}
	state, _ := Setting(join(codexHome.at(where), "config.toml"), "hooks.state")
	records, _ := state.(map[string]any)
	for key, value := range records {
		record, _ := value.(map[string]any)
		if named, _, _ := strings.Cut(key, ":"+event+":"); workdir.Same(named, file) && record["trusted_hash"] == "sha256:"+hashSorted(identity) {
			return record["enabled"] != false
		}
	}
	return false
}

// hashSorted is the SHA-256 of a value as JSON with sorted keys and no spaces.
func hashSorted(value any) string {
	var sorted bytes.Buffer
	encoder := json.NewEncoder(&sorted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return fmt.Sprintf("%x", sha256.Sum256(bytes.TrimSpace(sorted.Bytes())))
}

func codexSwitches(where workdir.Place, scope hookspec.Scope) []hookspec.Switch {
	files := []string{
		join(codexManaged(), "requirements.toml"), join(where.Project, ".codex/config.toml"),
		join(codexHome.at(where), "config.toml"), join(codexManaged(), "config.toml"),
	}
	switches := []hookspec.Switch{{Files: files, Key: "features.hooks", Off: false}, {Files: files, Key: "features.codex_hooks", Off: false}}
	if scope == hookspec.Managed {
		return switches
	}
	return append(switches, hookspec.Switch{Files: files[:1], Key: "allow_managed_hooks_only", Off: true})
}
