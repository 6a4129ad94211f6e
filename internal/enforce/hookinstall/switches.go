package hookinstall

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

// SwitchedOff names the settings that keep a hook of this scope from running.
func (p Places) SwitchedOff(harness string, scope Scope) (warnings []string) {
	layout, _ := p.layout(harness)
	// check looks for the value that is in force: the one in the first of the files that has the key.
	check := func(files []string, key string, off func(value any) bool) {
		for _, file := range files {
			if value, set := setting(file, key); set {
				if off(value) {
					warnings = append(warnings, fmt.Sprintf("disabled by %s in %s; remove that setting", key, file))
				}
				return
			}
		}
	}
	is := func(want bool) func(any) bool { return func(value any) bool { return value == want } }

	switch harness {
	case "claude":
		managed := p.claudeManagedFiles()
		if scope == Managed {
			check(managed, "disableAllHooks", is(true))
			break
		}
		check(managed, "allowManagedHooksOnly", is(true))
		check(append(managed, layout.alsoRead[Project], layout.files[Project], layout.files[User]), "disableAllHooks", is(true))
	case "gemini":
		files := []string{layout.files[Managed], layout.files[Project], layout.files[User]}
		check(files, "hooksConfig.enabled", is(false))
		// These lists add up.
		for _, file := range files {
			check([]string{file}, "hooksConfig.disabled", func(value any) bool {
				names, _ := value.([]any)
				return slices.Contains(names, any(geminiHookName))
			})
		}
	case "copilot":
		check([]string{layout.files[scope]}, "disableAllHooks", is(true))
		if scope != Managed {
			check([]string{
				under(p.Project, ".github", "copilot", "settings.local.json"), under(p.Project, ".github", "copilot", "settings.json"),
				under(p.userFolder("COPILOT_HOME", ".copilot"), "settings.json"),
			}, "disableAllHooks", is(true))
		}
	case "codex":
		files := []string{
			under(p.codexManaged(), "requirements.toml"), under(p.Project, ".codex", "config.toml"),
			under(p.userFolder("CODEX_HOME", ".codex"), "config.toml"), under(p.codexManaged(), "config.toml"),
		}
		check(files, "features.hooks", is(false))
		check(files, "features.codex_hooks", is(false))
		if scope != Managed {
			check(files[:1], "allow_managed_hooks_only", is(true))
		}
	}
	return warnings
}

// claudeManagedFiles lists the administrator's settings, the one that prevails first.
func (p Places) claudeManagedFiles() []string {
	names, _ := fs.Glob(os.DirFS(p.claudeManaged()), "managed-settings.d/*.json")
	slices.Reverse(names)
	var files []string
	for _, name := range append(names, "managed-settings.json") {
		files = append(files, filepath.Join(p.claudeManaged(), name))
	}
	return files
}

// setting reads a dotted key from a JSON or TOML file. One that cannot be read sets nothing, for the harness too.
func setting(path, key string) (value any, set bool) {
	text, err := textfile.Read(path, maxSettingsSize)
	if err != nil {
		return nil, false
	}
	if filepath.Ext(path) == ".toml" {
		_ = toml.Unmarshal(text, &value)
	} else if document, err := parseDocument(path, text, true); err == nil {
		decode(&document.root, &value)
	}
	for part := range strings.SplitSeq(key, ".") {
		table, _ := value.(map[string]any)
		if value, set = table[part]; !set {
			return nil, false
		}
	}
	return value, true
}
