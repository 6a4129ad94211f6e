package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
	"github.com/skillvisa/skillvisa/policy/decision"
)

type reply = map[string]any

func parseClaude(e *event, _ func(string) string) request {
	found := request{dirs: []string{e.optional("cwd")}}
	switch e.required("hook_event_name") {
	case "PreToolUse":
		switch e.required("tool_name") {
		case "Skill":
			found.names = []string{e.object("tool_input").required("skill")}
		case "Agent", "Task":
			found.agents = []string{cmp.Or(e.object("tool_input").optional("subagent_type"), defaultAgent)}
		}
	case "UserPromptExpansion":
		// Neither an MCP server's prompt nor a command such as /init is a skill.
		if e.optional("expansion_type") != "mcp_prompt" && e.optional("command_source") != "builtin" {
			found.names = []string{e.required("command_name")}
		}
	case "PreSkillShellCommand":
		found.names = []string{e.required("command_name")}
	}
	for i, name := range found.names {
		found.names[i] = strings.TrimPrefix(strings.TrimFunc(name, manifest.IsSpace), "/")
	}
	return found
}

// refuseAsClaude also serves Codex. Neither kind of event heeds the other's refusal.
func refuseAsClaude(eventName, reason string) any {
	if eventName != "PreToolUse" && eventName != "PreSkillShellCommand" {
		return reply{"decision": "block", "reason": reason}
	}
	return reply{"hookSpecificOutput": reply{
		"hookEventName":            eventName,
		"permissionDecision":       "deny",
		"permissionDecisionReason": reason,
	}}
}

func parseGemini(e *event, _ func(string) string) request {
	found := request{dirs: []string{e.optional("cwd")}}
	if e.required("hook_event_name") == "BeforeTool" && e.required("tool_name") == "activate_skill" {
		found.names = []string{e.object("tool_input").required("name")}
	}
	return found
}

func refuseGemini(_, reason string) any { return reply{"decision": "deny", "reason": reason} }

// parseCopilot reads both of its spellings. The camel-case one carries no event name.
func parseCopilot(e *event, _ func(string) string) request {
	found := request{dirs: []string{e.optional("cwd")}}
	toolKey, argumentsKey := "toolName", "toolArgs"
	if name := e.optional("hook_event_name"); name != "" && !strings.EqualFold(name, "PreToolUse") {
		return found
	}
	if e.has("tool_name") {
		toolKey, argumentsKey = "tool_name", "tool_input"
	}
	if strings.EqualFold(e.required(toolKey), "skill") {
		found.names = []string{strings.TrimFunc(e.object(argumentsKey).required("skill"), manifest.IsSpace)}
	}
	return found
}

func refuseCopilot(_, reason string) any {
	return reply{"permissionDecision": "deny", "permissionDecisionReason": reason}
}

func parseCodex(e *event, getenv func(string) string) request {
	found := request{dirs: []string{e.optional("cwd")}}
	switch e.required("hook_event_name") {
	case "UserPromptSubmit":
		found.mentions, found.paths = mentions(e.text("prompt"), "$", getenv)
	case "PreToolUse":
		if e.required("tool_name") == "Bash" {
			input := e.object("tool_input")
			found.paths = commandPaths(shellCommand(input), input.optional("workdir"), getenv)
		}
	}
	return found
}

// shellCommand reads a command given as text or as an argument vector.
func shellCommand(input *event) string {
	var words []string
	if json.Unmarshal(input.fields["command"], &words) != nil {
		return input.text("command")
	}
	for i, word := range words {
		words[i] = escape.ShellWord(word)
	}
	return strings.Join(words, " ")
}

func parseCursor(e *event, getenv func(string) string) request {
	found := request{dirs: append([]string{e.optional("cwd")}, e.list("workspace_roots")...)}
	for i, dir := range found.dirs {
		found.dirs[i] = withoutSlashBeforeDrive(dir)
	}
	// A workspace keeps a folder that was removed. It holds no skills, and must not block the others.
	if there := slices.DeleteFunc(slices.Clone(found.dirs), isGone); len(there) > 0 {
		found.dirs = there
	}
	switch e.required("hook_event_name") {
	case "beforeReadFile":
		found.paths = append(attachments(e), e.required("file_path"))
	case "beforeShellExecution":
		found.paths = commandPaths(e.text("command"), "", getenv)
	case "beforeSubmitPrompt":
		found.mentions, found.paths = mentions(e.text("prompt"), "/@", getenv)
		found.paths = append(found.paths, attachments(e)...)
	}
	return found
}

func isGone(dir string) bool {
	_, err := os.Stat(dir)
	return errors.Is(err, fs.ErrNotExist)
}

// withoutSlashBeforeDrive turns /c:/work, as Cursor names a workspace on Windows, into c:/work.
func withoutSlashBeforeDrive(dir string) string {
	if len(dir) > 3 && dir[0] == '/' && dir[2:4] == ":/" {
		return dir[1:]
	}
	return dir
}

func attachments(e *event) (paths []string) {
	for _, attachment := range e.objects("attachments") {
		if path := cmp.Or(attachment.optional("file_path"), attachment.optional("filePath")); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// admitCursor speaks, since with failClosed Cursor takes silence for a failure.
func admitCursor(eventName string, _ []*decision.Result) any {
	switch eventName {
	case "beforeReadFile", "beforeShellExecution":
		return reply{"permission": "allow"}
	case "beforeSubmitPrompt":
		return reply{"continue": true}
	}
	return reply{}
}

func refuseCursor(eventName, reason string) any {
	switch eventName {
	case "beforeReadFile":
		return reply{"permission": "deny", "user_message": reason}
	case "beforeShellExecution":
		return reply{"permission": "deny", "user_message": reason, "agent_message": reason}
	case "beforeSubmitPrompt":
		return reply{"continue": false, "user_message": reason}
	}
	return reply{"permission": "deny", "continue": false, "user_message": reason}
}

// parseSkillware reads the question of our own Python guard, which has the loader resolve the id.
func parseSkillware(e *event, _ func(string) string) request {
	return request{dirs: []string{e.optional("cwd")}, folders: []string{e.required("path")}}
}

// admitSkillware lists the judged files, so that the guard imports those bytes and no others.
func admitSkillware(_ string, admitted []*decision.Result) any {
	files := map[string]string{}
	for _, result := range admitted {
		for _, file := range result.Skill.Files {
			files[file.Path] = file.SHA256
		}
	}
	return reply{"allow": true, "files": files}
}

func refuseSkillware(_, reason string) any { return reply{"allow": false, "reason": reason} }
