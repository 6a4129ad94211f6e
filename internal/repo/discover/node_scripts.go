package discover

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
)

// nodeCall is the command line of a package manager or a monorepo's task runner.
type nodeCall struct {
	// script is empty for an install.
	script   string
	installs bool
	// explicit is true if run, or a shorthand for it, says that script is one.
	explicit bool
	dir      string
	// inMembers is true if it reaches into the workspace's members.
	inMembers bool
	// filters pick members by name or folder.
	filters []string
	// rest holds the words from script on, which are a program's if there is no such script.
	rest []string
}

func parseNodeCall(words []string) nodeCall {
	call := nodeCall{dir: "."}
	program := programName(words[0])
	for i := 1; i < len(words) && words[i] != "--"; i++ {
		word := words[i]
		flag, value, joined := strings.Cut(word, "=")
		namesFolder := oneOf(flag, "-C --dir --prefix --cwd")
		namesMember := oneOf(flag, "--filter -F --workspace workspace") || flag == "-w" && program == "npm"
		switch {
		case namesFolder || namesMember:
			if !joined && i+1 < len(words) {
				i++
				value = words[i]
			}
			if namesFolder {
				call.dir = value
			} else {
				call.inMembers, call.filters = true, append(call.filters, value)
			}
		case oneOf(word, "-r --recursive recursive --workspaces -ws workspaces foreach"):
			call.inMembers = true
		case strings.HasPrefix(word, "-") || call.rest != nil:
		case !call.explicit && oneOf(word, "run run-script"):
			call.explicit = true
		default:
			call.script, call.rest = word, words[i:]
		}
	}
	if !call.explicit && (oneOf(call.script, "install i ci clean-install add update up upgrade") || program == "yarn" && len(call.rest) == 0 &&
		!hasAny(words, "--version -v")) {
		call.script, call.installs = "", true
	}
	if !call.explicit && program == "npm" && call.script == "t" {
		call.script = "test"
	}
	return call
}

// nodeManager follows a call of npm, pnpm, yarn or bun into the scripts that it runs.
func (t *tracer) nodeManager(at place, words []string) {
	call := parseNodeCall(words)
	pkg := t.nearestPackage(at.join(call.dir))
	if pkg == nil {
		return
	}
	t.npmSettings(cmp.Or(pkg.workspace, pkg).dir)
	packages := []*nodePackage{pkg}
	if call.inMembers || call.installs {
		packages = pkg.selected(call.filters)
	}
	// Unless told otherwise, npm and pnpm leave the root out of a run in every member.
	if call.inMembers && !call.installs && len(call.filters) == 0 && len(packages) > 1 && oneOf(programName(words[0]), "npm pnpm") &&
		!slices.Contains(words, "--include-workspace-root") {
		packages = packages[1:]
	}
	found := call.installs
	for _, pkg := range packages {
		if call.installs {
			for name := range strings.FieldsSeq("install prepublish prepare pnpm:devPreinstall") {
				t.scriptWithHooks(pkg, name)
			}
		} else if _, defined := pkg.scripts[call.script]; defined {
			t.scriptWithHooks(pkg, call.script)
			found = true
		}
	}
	// All but npm take the name of an installed program in the place of a script's.
	if !found && len(call.rest) > 0 && programName(words[0]) != "npm" && !oneOf(call.script, "test build publish pack config") {
		t.call(at, call.rest)
	}
}

// scriptRunner follows programs whose operands name scripts: in the package itself, or across its workspace.
func (t *tracer) scriptRunner(at place, words []string, acrossWorkspace bool) {
	pkg := t.nearestPackage(at.dir)
	if pkg == nil {
		return
	}
	packages := []*nodePackage{pkg}
	if acrossWorkspace {
		packages = pkg.family()
	}
	for _, word := range words[1:] {
		_, pattern, assigned := strings.Cut(word, "=")
		if !assigned {
			pattern, _, _ = strings.Cut(word, " ")
		}
		for prefix := range strings.FieldsSeq(nodeManagers) {
			pattern = strings.TrimPrefix(pattern, prefix+":")
		}
		for _, pkg := range packages {
			for _, name := range slices.Sorted(maps.Keys(pkg.scripts)) {
				if matchName(pattern, name) {
					t.scriptWithHooks(pkg, name)
				}
			}
		}
	}
}

// family is a package's whole workspace.
func (p *nodePackage) family() []*nodePackage {
	root := cmp.Or(p.workspace, p)
	return append([]*nodePackage{root}, root.members...)
}

// selected applies plain filters to a package's workspace. For any other kind it keeps every member.
func (p *nodePackage) selected(filters []string) []*nodePackage {
	var selected []*nodePackage
	for _, filter := range filters {
		matches := slices.DeleteFunc(p.family(), func(member *nodePackage) bool {
			return !matchName(filter, member.name) && !listsMember(p.dir, []string{filter}, member.dir)
		})
		if len(matches) == 0 {
			return p.family()
		}
		selected = append(selected, matches...)
	}
	if selected == nil {
		return p.family()
	}
	return selected
}

func (t *tracer) nearestPackage(dir string) *nodePackage {
	if dir == "" {
		return nil
	}
	for _, folder := range repopath.Upward(dir) {
		if pkg := t.survey.packages[folder]; pkg != nil {
			return pkg
		}
		// A package that the survey passed over, or could not read, still defines what would run.
		if file := t.survey.tree.first(folder, "package.json"); file != "" {
			pkg := &nodePackage{dir: folder, file: file}
			if !t.survey.parsePackage(pkg) {
				t.inherit(file)
				return nil
			}
			return pkg
		}
	}
	return nil
}

func (t *tracer) scriptWithHooks(pkg *nodePackage, name string) {
	for _, name := range []string{name, "pre" + name, "post" + name} {
		if script, defined := pkg.scripts[name]; defined && t.enter("script", pkg.file, name) {
			t.pin(script)
			t.text(place{dir: pkg.dir, file: pkg.file, line: script.Line}, script.Text)
		}
	}
}

// npmSettings pins the settings that change what a script starts. The file's other lines may hold tokens.
func (t *tracer) npmSettings(dir string) {
	file := path.Join(dir, ".npmrc")
	if !t.survey.tree.has(file) {
		return
	}
	text, ok := t.survey.text(file)
	if !ok {
		t.inherit(file)
	}
	for i, line := range strings.Split(text, "\n") {
		key, value, _ := strings.Cut(line, "=")
		if key = strings.TrimSpace(key); oneOf(key, "script-shell node-options include-workspace-root") {
			t.pin(facts.CommandEvidence{File: file, Line: i + 1, Name: key, Text: strings.TrimSpace(value)})
		}
	}
}
