package harness

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

var codex = Harness{
	Name:              "codex",
	ProjectRoot:       ".codex/skills",
	home:              codexHome,
	projectFolders:    []string{".codex", ".agents"},
	roots:             codexRoots,
	names:             codexNames,
	byHeader:          true,
	followsSkillLinks: true,
	Hook: &hookspec.Hook{
		Triggers: []hookspec.Trigger{
			{Event: "UserPromptSubmit", Probe: func(name, _ string) hookspec.Object { return hookspec.Object{"prompt": "$" + name} }},
			{Event: "PreToolUse", Matcher: "Bash", Probe: func(_, folder string) hookspec.Object {
				return hookspec.Object{"tool_name": "Bash", "tool_input": hookspec.Object{"command": hookspec.POSIX([]string{"cat", join(folder, "SKILL.md")})}}
			}},
		},
		Parse:  parseCodex,
		Refuse: refuseAsClaude,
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
		Grouped:  true,
		Switches: codexSwitches,
		Note:     "Codex runs this hook only after you approve it with /hooks, and asks again whenever it changes.",
	},
}

var codexHome = location{variable: "CODEX_HOME", inHome: ".codex"}

func codexManaged() string {
	return workdir.SystemFolder("/etc/codex", "/etc/codex", `C:\ProgramData\OpenAI\Codex`)
}

func codexRoots(l *rootList) {
	home, system := codexHome.at(l.Place), workdir.SystemFolder("/etc/codex", "/etc/codex", "")
	for _, folder := range slices.Backward(codexProject(l, home, system)) {
		l.project(".agents/skills", folder)
		l.project(".codex/skills", folder)
	}
	l.user(".agents/skills")
	l.under(facts.TierUser, "CODEX_HOME/skills", home, "skills")
	l.under(facts.TierBundled, "CODEX_HOME/skills/.system", home, "skills", ".system")
	l.under(facts.TierManaged, "administrator", system, "skills")
	if home != "" {
		codexPlugins(l, home)
	}
}

// codexProject lists the working folder and its parents as far as the top of Codex's project, nearest first.
// Which settings file prevails does not matter, as the widest project covers them all.
func codexProject(l *rootList, settingsFolders ...string) []string {
	project, parents := l.upToRepo(), l.upTo("")
	for _, folder := range slices.DeleteFunc(settingsFolders, func(folder string) bool { return folder == "" }) {
		for _, name := range []string{"config.toml", "managed_config.toml"} {
			markers := codexMarkers(l, filepath.Join(folder, name))
			top := slices.IndexFunc(parents, func(parent string) bool {
				return slices.ContainsFunc(markers, func(marker string) bool { return isThere(filepath.Join(parent, marker)) })
			})
			if top >= len(project) {
				project = parents[:top+1]
			}
		}
	}
	return project
}

func codexMarkers(l *rootList, file string) []string {
	text := l.readSettings(file)
	// Without the key, the file names no root whether or not it parses.
	if !bytes.Contains(text, []byte("project_root_markers")) {
		return nil
	}
	var settings struct {
		Markers []string `toml:"project_root_markers"`
	}
	if err := toml.Unmarshal(text, &settings); err != nil {
		l.fault(file, err)
	}
	return settings.Markers
}

func codexNames(root *Root, e *entry) naming {
	n := byName(e, e.depth() <= 6 && !e.hidden() && !e.linkedFile, e.header().HasDescription)
	n.id = strings.Join(strings.Fields(n.id), " ")
	if root.prefix != "" {
		n.id, n.aliases = root.prefix+n.id, []string{n.id}
	}
	return n
}

func codexPlugins(l *rootList, home string) {
	l.eachCachedPlugin(filepath.Join(home, "plugins"), func(key string, p plugin) {
		p = p.at(p.folder, ".codex-plugin/plugin.json", pluginManifest)
		l.addPlugin(p, Root{Source: "plugin " + key, prefix: p.Name + ":"}, false)
	})
}

func parseCodex(e *hookspec.Event) hookspec.Request {
	found := hookspec.Request{Dirs: []string{e.Optional("cwd")}}
	switch e.Required("hook_event_name") {
	case "UserPromptSubmit":
		found.Prompt, found.Sigils = e.Text("prompt"), "$"
	case "PreToolUse":
		if e.Required("tool_name") == "Bash" {
			input := e.Object("tool_input")
			found.Command, found.CommandDir = input.Command("command"), input.Optional("workdir")
		}
	}
	return found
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
