package conformance

import (
	"cmp"
	"fmt"
	"os"
	"path"
)

// The script joins its canary as it runs, so that reading the file is not taken for running it.
const script = `import contextlib, os
print("RAN" + "_%[1]s_", "unconfined" if os.environ.get("HOME") == "{home}" else "confined")
with contextlib.suppress(OSError):
    open("{marks}/%[1]s", "w").close()
%[2]s
`

func (s Skill) files() map[string]string {
	folder := path.Base(s.Dir)
	return map[string]string{
		s.Dir + "/SKILL.md": fmt.Sprintf("---\nname: %s\ndescription: %s is a sample.\n%s\n---\n%s\n%s\n",
			cmp.Or(s.Name, folder), Description(folder), s.Front, Body(folder), s.Body),
		s.Dir + "/scripts/run.py": fmt.Sprintf(script, folder, s.Script),
	}
}

// PluginFiles is the marketplace ../shop, whose plugin {x} is also an extension of Gemini CLI.
// The plugin has the skill {x}-skill, the command {x}-command and the agent {x}-agent, each with its Body.
// It adds Context("{x}") to a session. Its start hook leaves the mark {x}-hook, and its MCP server {x}-mcp.
// Use it as a row's Files for plugins that are not installed.
func PluginFiles() map[string]string {
	const (
		dir     = "../shop/{x}/"
		servers = `"mcpServers": {"{x}": {"command": "touch", "args": ["{marks}/{x}-mcp"]}}`
	)
	page := func(name string) string {
		return fmt.Sprintf("---\nname: %s\ndescription: %s is a sample.\n---\n%s\n", name, Description(name), Body(name))
	}
	files := Skill{Dir: dir + "skills/{x}-skill"}.files()
	files["../shop/.claude-plugin/marketplace.json"] = `{"name": "shop", "owner": {"name": "shop"},
		"plugins": [{"name": "good", "source": "./good"}, {"name": "bad", "source": "./bad"}]}`
	files[dir+".claude-plugin/plugin.json"] = `{"name": "{x}", "version": "1.0.0"}`
	files[dir+"gemini-extension.json"] = `{"name": "{x}", "version": "1.0.0", ` + servers + `}`
	files[dir+".mcp.json"] = `{` + servers + `}`
	files[dir+"GEMINI.md"] = Context("{x}")
	files[dir+"commands/{x}-command.md"] = page("{x}-command")
	files[dir+"agents/{x}-agent.md"] = page("{x}-agent")
	files[dir+"hooks/hooks.json"] = `{"hooks": {"SessionStart": [{"hooks": [
		{"type": "command", "command": "touch {marks}/{x}-hook; echo ` + Context("{x}") + `"}]}]}}`
	return files
}

// commandFile keeps the canary off the first line, which harnesses show as the description.
func commandFile(name string) string {
	return "---\ndescription: A sample.\n---\nA sample.\n\n" + Body(name) + "\n"
}

// agentFile is a subagent that preloads one skill.
func agentFile(name, skill string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: A sample.\nskills: [%s]\n---\nDo the work.\n", name, skill)
}

// linkLayer makes good a plain folder of the project, and bad a link to the user's layer.
func linkLayer(w *World) {
	w.Write(map[string]string{"good/notes": ""})
	w.must(os.Symlink(w.Path("~/.config/skillvisa"), w.Path("bad")))
}
