package discover

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
)

type nodePackage struct {
	name, dir, file string
	scripts         map[string]facts.CommandEvidence
	// patterns list the members of its workspace, if it has one.
	patterns  []string
	members   []*nodePackage
	workspace *nodePackage
	// managers has several items if the lock files disagree.
	managers []nodeManager
}

type nodeManager struct {
	name    string
	install string
	basis   facts.CommandEvidence
}

// jsonMember is a value in a JSON object, with the offset at which it starts.
type jsonMember struct {
	raw    json.RawMessage
	offset int
}

// jsonObject reads the members of a valid JSON value that starts at base. As in Node, keys are
// case-sensitive and the last of a repeated key wins.
func jsonObject(text string, base int) (members map[string]jsonMember, isObject bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil, false
	}
	members = map[string]jsonMember{}
	for decoder.More() {
		key, _ := decoder.Token()
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return nil, false
		}
		members[fmt.Sprint(key)] = jsonMember{raw, base + int(decoder.InputOffset()) - len(raw)}
	}
	return members, true
}

func (m jsonMember) value() (value any) {
	_ = json.Unmarshal(m.raw, &value) // An absent member is nil.
	return value
}

func (m jsonMember) text() string {
	text, _ := m.value().(string)
	return text
}

func (s *Survey) readNode(dir string) {
	file := s.tree.first(dir, "package.json pnpm-workspace.yaml")
	if file == "" {
		return
	}
	pkg := &nodePackage{dir: dir, file: file}
	workspace := ""
	for _, folder := range repopath.Upward(path.Dir(dir)) {
		if root := s.packages[folder]; root != nil && listsMember(folder, root.patterns, dir) {
			pkg.workspace, workspace = root, folder
			break
		}
	}
	if SetAside(dir) && workspace == "" {
		return
	}
	if !s.parsePackage(pkg) {
		return
	}
	s.packages[dir] = pkg
	if pkg.workspace != nil {
		pkg.workspace.members = append(pkg.workspace.members, pkg)
		pkg.managers = pkg.workspace.managers
	}
	var tools []string
	for _, manager := range pkg.managers {
		tools = append(tools, manager.name)
		s.offerScripts(pkg, manager)
	}
	s.register(pkg.file, pkg.name, workspace, tools...)
}

func (s *Survey) offerScripts(pkg *nodePackage, manager nodeManager) {
	if pkg.workspace == nil {
		from := convention("node", "it is how "+manager.name+" installs the package's dependencies")
		s.offer(from, pkg.dir, Install, strings.Fields(manager.install), cmp.Or(manager.basis, presence(pkg.file)))
	}
	for _, name := range slices.Sorted(maps.Keys(pkg.scripts)) {
		script := pkg.scripts[name]
		capability, rank, known := byName(name)
		// npm init writes a test script that only fails. A script named deps as often checks or updates them.
		if !known || capability == Install || strings.Contains(script.Text, "no test specified") {
			continue
		}
		from := Origin{"node", rank, "package.json has a script named " + name, SourceScript}
		command := s.offer(from, pkg.dir, capability, []string{manager.name, "run", name}, script)
		if manager.basis.File != "" {
			command.Evidence = append(command.Evidence, manager.basis)
		}
	}
}

// parsePackage fills in the scripts, the workspace's patterns and the managers.
func (s *Survey) parsePackage(pkg *nodePackage) (ok bool) {
	text := "{}"
	if path.Base(pkg.file) == "package.json" {
		if text, ok = s.text(pkg.file); !ok {
			return false
		}
	}
	if syntaxErr, bad := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); bad {
		s.problem(pkg.file, lineAt(text, int(syntaxErr.Offset)), "is not valid JSON: "+syntaxErr.Error())
		return false
	}
	fields, isObject := jsonObject(text, 0)
	scripts, scriptsAreObject := jsonObject(string(fields["scripts"].raw), fields["scripts"].offset)
	if !isObject || !scriptsAreObject && fields["scripts"].value() != nil {
		s.problem(pkg.file, lineAt(text, fields["scripts"].offset), "must be a JSON object, and so must its scripts")
		return false
	}
	evidence := func(name string, member jsonMember, value string) facts.CommandEvidence {
		return facts.CommandEvidence{File: pkg.file, Line: lineAt(text, member.offset), Name: name, Text: value}
	}
	pkg.scripts = map[string]facts.CommandEvidence{}
	for name, script := range scripts {
		if script.text() != "" {
			pkg.scripts[name] = evidence("scripts."+name, script, script.text())
		}
	}
	patterns := fields["workspaces"].value()
	if object, isObject := patterns.(map[string]any); isObject {
		patterns = object["packages"]
	}
	pkg.patterns = texts(patterns)
	if file := s.tree.first(pkg.dir, "pnpm-workspace.yaml"); file != "" {
		var workspace struct{ Packages []string }
		s.readYAML(file, &workspace)
		pkg.patterns = workspace.Packages
	}

	// The version is left out of the evidence, so that an upgrade is not drift.
	declared, version, _ := strings.Cut(fields["packageManager"].text(), "@")
	basis := evidence("packageManager", fields["packageManager"], declared)
	if declared == "" {
		engines, _ := jsonObject(string(fields["devEngines"].raw), 0)
		manager, _ := jsonObject(string(engines["packageManager"].raw), 0)
		declared, version = manager["name"].text(), manager["version"].text()
		basis = evidence("devEngines.packageManager", fields["devEngines"], declared)
	}
	if declared != "" && !oneOf(declared, nodeManagers) {
		s.problem(pkg.file, basis.Line, fmt.Sprintf("names the package manager %q, which is none of: %s", declared, nodeManagers))
		return false
	}
	pkg.managers = s.findManagers(pkg.dir, basis, version)
	pkg.name = fields["name"].text()
	return true
}

const nodeManagers = "npm pnpm yarn bun"

// findManagers goes by the declared manager, else by the lock files, else takes npm.
func (s *Survey) findManagers(dir string, declared facts.CommandEvidence, version string) []nodeManager {
	yarnInstall := "yarn install --frozen-lockfile"
	if s.tree.first(dir, ".yarnrc.yml") != "" || version != "" && !strings.HasPrefix(version, "1.") {
		yarnInstall = "yarn install --immutable"
	}
	var managers []nodeManager
	for _, known := range []struct{ name, lockFiles, lockedInstall string }{
		{"npm", "package-lock.json npm-shrinkwrap.json", "npm ci"},
		{"pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
		{"yarn", "yarn.lock", yarnInstall},
		{"bun", "bun.lock bun.lockb", "bun install --frozen-lockfile"},
	} {
		lockFile := s.tree.first(dir, known.lockFiles)
		switch {
		case known.name == declared.Text && lockFile == "":
			return []nodeManager{{known.name, known.name + " install", declared}}
		case known.name == declared.Text:
			return []nodeManager{{known.name, known.lockedInstall, declared}}
		case lockFile != "":
			managers = append(managers, nodeManager{known.name, known.lockedInstall, presence(lockFile)})
		}
	}
	if len(managers) > 0 {
		return managers
	}
	if file := s.tree.first(dir, "pnpm-workspace.yaml"); file != "" {
		return []nodeManager{{"pnpm", "pnpm install", presence(file)}}
	}
	return []nodeManager{{name: "npm", install: "npm install"}}
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}
