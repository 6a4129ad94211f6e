package harness

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/discover/python"
)

var skillware = Harness{
	Name:           "skillware",
	ProjectRoot:    "skills",
	projectFolders: []string{"skills"},
	projectFiles:   []string{".skillware.yaml"},
	userSettings:   []location{skillwareConfigDir, skillwareXDG},
	roots:          skillwareRoots,
	names:          skillwareNames,
	Python:         true,
	ranked:         true,
	Hook: &hookspec.Hook{
		Triggers: []hookspec.Trigger{{Event: "load_skill", Probe: func(_, folder string) hookspec.Object { return hookspec.Object{"path": folder} }}},
		Parse:    parseSkillware,
		Admit:    admitSkillware,
		Refuse:   func(_, reason string) hookspec.Object { return hookspec.Object{"allow": false, "reason": reason} },
	},
}

var (
	skillwareConfigDir = location{variable: "SKILLWARE_CONFIG_DIR"}
	skillwareXDG       = location{variable: "XDG_CONFIG_HOME", inHome: ".config", below: "skillware"}
	skillwareAppData   = location{variable: "APPDATA", below: "skillware"}
)

// skillwareReach is how many folders the loader looks in: the working folder and five parents.
const skillwareReach = 6

// skillwareSettings is what Skillware's config files say of its roots.
type skillwareSettings struct {
	project, projectFile string
	external             []string
	order                []string
	ignoreVariable       bool
}

func skillwareRoots(l *rootList) {
	folders := l.upTo("")
	reached := folders[:min(len(folders), skillwareReach)]
	settings := readSkillwareSettings(l, reached)
	for _, unread := range l.Python.Unreadable {
		l.fault(unread.Path, unread.Err)
	}
	for _, tier := range settings.order {
		switch {
		case tier == facts.TierExternal:
			for _, path := range settings.external {
				l.under(tier, "paths.external", path)
			}
			for _, path := range filepath.SplitList(os.Getenv("SKILLWARE_SKILL_PATH")) {
				if !settings.ignoreVariable {
					l.under(tier, "SKILLWARE_SKILL_PATH", strings.TrimSpace(path))
				}
			}
		case tier == facts.TierBundled:
			if parent := l.Python.PackageParent("skillware"); parent != "" {
				// Variables choose the environment. One in the project is still the user's own if it was made here.
				root := Root{Path: filepath.Join(parent, "skills"), Tier: tier, Source: "skillware package"}
				site := filepath.Dir(workdir.Real(root.Path))
				root.movable = !l.ProjectControls(site) || !python.InstalledHere(site)
				l.add(root)
			}
		case settings.project == "":
			l.project("skills", reached...)
		default:
			root := l.under(tier, "paths.project", settings.project)
			root.installTarget = true
			if folder := filepath.Dir(settings.projectFile); slices.Contains(reached, folder) || l.InProject(workdir.Real(folder)) {
				l.vet(root, workdir.Real(folder))
			}
		}
	}
	// Skills in a folder that Skillware passes over are still the project's, and still worth auditing.
	for _, folder := range reached {
		l.projectRoot(Root{Source: "skills", Note: "not searched, by Skillware's configuration"}, folder)
	}
	if len(folders) > skillwareReach {
		l.projectRoot(Root{Source: "skills", Note: "documented but not reached: the loader stops at the fifth parent"}, folders[skillwareReach])
	}
}

func readSkillwareSettings(l *rootList, folders []string) *skillwareSettings {
	global := skillwareXDG
	if runtime.GOOS == "windows" && os.Getenv("XDG_CONFIG_HOME") == "" {
		global = skillwareAppData
	}
	files := []string{join(cmp.Or(skillwareConfigDir.at(l.Place), global.at(l.Place)), "config.yaml")}
	if i := slices.IndexFunc(folders, func(folder string) bool { return isFile(filepath.Join(folder, ".skillware.yaml")) }); i >= 0 {
		files = append(files, filepath.Join(folders[i], ".skillware.yaml"))
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !isFile(file) })
	if len(files) == 0 {
		return &skillwareSettings{order: []string{facts.TierExternal, facts.TierProject, facts.TierBundled}}
	}
	settings := &skillwareSettings{order: skillwareOrder(nil)}
	for _, file := range files {
		if err := settings.merge(file, l.readSettings(file)); err != nil {
			l.fault(file, err)
		}
	}
	return settings
}

// merge passes over values of the wrong type, as Skillware does.
func (s *skillwareSettings) merge(file string, text []byte) error {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil
	}
	var top map[string]yaml.Node
	if err := document.Decode(&top); err != nil {
		return err
	}
	values := map[string]*yaml.Node{}
	for _, name := range []string{"paths", "resolution", "legacy"} {
		var section map[string]yaml.Node
		if node := top[name]; unalias(&node).Kind == yaml.MappingNode {
			if err := node.Decode(&section); err != nil {
				return err
			}
		}
		for key, value := range section {
			values[name+"."+key] = unalias(&value)
		}
	}
	if project, ok := values["paths.project"]; ok {
		s.project, s.projectFile = strings.TrimSpace(project.Value), file
		if project.Tag == "!!null" || strings.EqualFold(s.project, "auto") {
			s.project = ""
		}
	}
	s.external = append(s.external, listItems(values["paths.external"])...)
	if order, ok := values["resolution.order"]; ok {
		s.order = skillwareOrder(listItems(order))
	}
	if honour, ok := values["legacy.honor_skillware_skill_path"]; ok {
		s.ignoreVariable = isFalseInPython(honour)
	}
	return nil
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

func listItems(list *yaml.Node) []string {
	if list == nil || list.Kind != yaml.SequenceNode {
		return nil
	}
	var items []string
	for _, item := range list.Content {
		items = append(items, strings.TrimSpace(unalias(item).Value))
	}
	return items
}

func skillwareOrder(names []string) []string {
	all := []string{facts.TierProject, facts.TierExternal, facts.TierBundled}
	if len(names) == 0 {
		return all
	}
	var order []string
	for _, name := range append(names, facts.TierBundled) {
		if name = strings.ToLower(name); slices.Contains(all, name) && !slices.Contains(order, name) {
			order = append(order, name)
		}
	}
	return order
}

// isFalseInPython reads YAML 1.1, in which no and off are false, but not when quoted.
func isFalseInPython(node *yaml.Node) bool {
	switch {
	case node.Kind != yaml.ScalarNode:
		return len(node.Content) == 0
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return node.Value == ""
	}
	return node.Tag == "!!null" || slices.Contains([]string{"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF", "0", "0.0"}, node.Value)
}

func skillwareNames(_ *Root, e *entry) naming { return naming{id: e.id(), loads: e.depth() > 0} }

// parseSkillware reads the question of our own Python guard, which has the loader resolve the id.
func parseSkillware(e *hookspec.Event) hookspec.Request {
	return hookspec.Request{Dirs: []string{e.Optional("cwd")}, Folders: []string{e.Required("path")}}
}

// admitSkillware lists the judged files, so that the guard imports those bytes and no others.
func admitSkillware(_ string, admitted []*facts.Skill) hookspec.Object {
	files := map[string]string{}
	for _, skill := range admitted {
		for _, file := range skill.Files {
			files[file.Path] = file.SHA256
		}
	}
	return hookspec.Object{"allow": true, "files": files}
}
