package harness

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

var cursorHook = hookspec.Hook{
	Triggers: []hookspec.Trigger{
		{Event: "beforeReadFile", Probe: func(_, folder string) hookspec.Object { return hookspec.Object{"file_path": join(folder, "SKILL.md")} }},
		{Event: "beforeShellExecution", Probe: func(_, folder string) hookspec.Object {
			return hookspec.Object{"command": hookspec.POSIX([]string{"cat", join(folder, "SKILL.md")})}
		}},
		{Event: "beforeSubmitPrompt", Probe: func(name, _ string) hookspec.Object { return hookspec.Object{"prompt": "/" + name} }},
	},
	Parse:  parseCursor,
	Admit:  admitCursor,
	Refuse: refuseCursor,
	Tell: func(text string, refused bool) hookspec.Object {
		if !refused {
			return nil
		}
		return hookspec.Object{"user_message": text}
	},
	Files: func(where workdir.Place) map[hookspec.Scope][]string {
		return map[hookspec.Scope][]string{
			hookspec.User:    {join(where.Home, ".cursor/hooks.json")},
			hookspec.Project: {join(where.Project, ".cursor/hooks.json")},
			hookspec.Managed: {join(workdir.SystemFolder("/etc/cursor", "/Library/Application Support/Cursor", `C:\ProgramData\Cursor`), "hooks.json")},
		}
	},
	Handler: func(argv []string) hookspec.Handler {
		line := hookspec.OnWindows(hookspec.PowerShell, hookspec.POSIX)(argv)
		return hookspec.Handler{Command: line, Timeout: hookspec.TimeoutSeconds, FailClosed: true}
	},
	Comments: true,
	Notes:    map[hookspec.Scope]string{hookspec.User: cursorNote, hookspec.Project: cursorNote},
}

const cursorNote = "Cursor has no event for skills, so this gates only mentions, file reads and shell commands."

func parseCursor(e *hookspec.Event) hookspec.Request {
	found := hookspec.Request{
		Event: e.Required("hook_event_name"), Session: e.Optional("conversation_id"),
		Dirs: append([]string{e.Optional("cwd")}, e.List("workspace_roots")...),
	}
	for i, dir := range found.Dirs {
		found.Dirs[i] = hookspec.WithoutSlashBeforeDrive(dir)
	}
	// A workspace keeps a folder that was removed. It holds no skills, and must not block the others.
	if there := slices.DeleteFunc(slices.Clone(found.Dirs), isGone); len(there) > 0 {
		found.Dirs = there
	}
	switch found.Event {
	case "beforeReadFile":
		found.Reads = append(attachments(e), e.Required("file_path"))
	case "beforeShellExecution":
		found.Command = e.Text("command")
	case "beforeSubmitPrompt":
		found.Moment, found.Prompt, found.Sigils = hookspec.Prompt, e.Text("prompt"), "/@"
		found.Attaches, found.Reads = true, attachments(e)
	}
	return found
}

func isGone(dir string) bool {
	_, err := os.Stat(dir)
	return errors.Is(err, fs.ErrNotExist)
}

func attachments(e *hookspec.Event) (paths []string) {
	for _, attachment := range e.Objects("attachments") {
		if path := cmp.Or(attachment.Optional("file_path"), attachment.Optional("filePath")); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// admitCursor speaks, since with failClosed Cursor takes silence for a failure.
func admitCursor(eventName string, _ []*facts.Skill) hookspec.Object {
	switch eventName {
	case "beforeReadFile", "beforeShellExecution":
		return hookspec.Object{"permission": "allow"}
	case "beforeSubmitPrompt":
		return hookspec.Object{"continue": true}
	}
	return hookspec.Object{}
}

func refuseCursor(eventName, reason string) hookspec.Object {
	switch eventName {
	case "beforeReadFile":
		return hookspec.Object{"permission": "deny", "user_message": reason}
	case "beforeShellExecution":
		return hookspec.Object{"permission": "deny", "user_message": reason, "agent_message": reason}
	case "beforeSubmitPrompt":
		return hookspec.Object{"continue": false, "user_message": reason}
	}
	return hookspec.Object{"permission": "deny", "continue": false, "user_message": reason}
}
