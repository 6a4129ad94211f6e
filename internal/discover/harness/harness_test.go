package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

func TestADescriptorIsAllThatAHarnessNeeds(t *testing.T) {
	outer := registered
	t.Cleanup(func() { registered = outer })
	made := &Harness{
		Name: "acme", ProjectRoot: ".acme/skills", home: location{variable: "ACME_HOME", inHome: ".acme"},
		projectFolders: []string{".acme"}, builtins: "help", names: folderNames,
		roots:      func(l *rootList) { l.project(".acme/skills", l.Dir) },
		subfolders: subfolderRule{holders: []string{".acme"}, prefixed: true},
	}
	registered = append(slices.Clip(outer), made)
	m, top := machineWith(t, "acme", map[string]string{"app/.acme/skills/a/SKILL.md": "", "app/sub/.acme/skills/b/SKILL.md": "", "app/.agents/skills/c/SKILL.md": ""})
	expectLoads(t, m, top, map[string]string{"a": "app/.acme/skills/a", "b": "app/sub/.acme/skills/b", "c": ""})

	moved := filepath.Join(top, "moved")
	t.Setenv("ACME_HOME", moved)
	folders, _ := ProjectSettings()
	_, paths := UserSettings(m.Place)
	if !slices.Contains(folders, ".acme") || !slices.Contains(paths, moved) {
		t.Errorf("its settings are not among %v and %v", folders, paths)
	}
	if m.InstallRoot("acme", false) != filepath.Join(moved, "skills") || m.Detected(made, false) || !m.Detected(made, true) || !IsBuiltin("acme", "help") {
		t.Error("its install root, detection or built-in skill is wrong")
	}
}

func TestEachHookAsksAboutItsOwnProbes(t *testing.T) {
	for _, h := range registered {
		if h.Hook == nil {
			continue
		}
		for _, trigger := range h.Hook.Triggers {
			if trigger.Probe == nil {
				continue
			}
			fields := trigger.Probe("probed", "/skills/probed")
			fields["hook_event_name"] = trigger.Event
			text, _ := json.Marshal(fields)
			event, err := hookspec.ReadEvent(bytes.NewReader(text))
			if err != nil {
				t.Fatal(err)
			}
			if request := h.Hook.Parse(event); event.Err() != nil || !strings.Contains(fmt.Sprint(request), "probed") {
				t.Errorf("%s on %s: got %+v, %v", h.Name, trigger.Event, request, event.Err())
			}
		}
	}
}

func TestEveryProjectRootAndHookFileIsInAProtectedFolder(t *testing.T) {
	m, _ := machineWith(t, "", nil)
	folders, _ := ProjectSettings()
	var paths []string
	for _, root := range m.Roots {
		paths = append(paths, root.Path)
	}
	for _, h := range registered {
		if h.Hook != nil && !h.Python {
			paths = append(paths, h.Hook.Files(m.Place)[hookspec.Project]...)
		}
	}
	for _, path := range paths {
		if m.InProject(path) && !slices.ContainsFunc(folders, func(folder string) bool { return workdir.Within(path, join(m.Project, folder)) }) {
			t.Errorf("%s is in none of %v", path, folders)
		}
	}
}
