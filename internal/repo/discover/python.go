package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
)

// pythonProject is a pyproject.toml with the manager that runs its tools.
type pythonProject struct {
	*tomlFile
	survey  *Survey
	dir     string
	manager string
	locked  bool
	// basis is the evidence for the manager.
	basis facts.CommandEvidence
}

func (s *Survey) readPython(dir string) {
	manifest, workspace := s.readTOMLManifest(path.Join(dir, "pyproject.toml"), "tool.uv.workspace", s.pythons)
	if manifest == nil {
		return
	}
	p := &pythonProject{tomlFile: manifest, survey: s, dir: dir}
	p.findManager(cmp.Or(workspace, dir))
	s.register(p.file, cmp.Or(p.text("project.name"), p.text("tool.poetry.name")), workspace, p.manager)
	if workspace == "" {
		p.offerInstall()
	}
	p.offerBuild()
	p.offerTests()
	p.offerCheckers()
	p.offerTasks()
}

func (p *pythonProject) findManager(rootDir string) {
	managers := []string{"uv", "poetry", "pdm"}
	for _, manager := range managers {
		if lockFile := p.survey.tree.first(rootDir, manager+".lock"); lockFile != "" {
			p.manager, p.locked, p.basis = manager, true, presence(lockFile)
			return
		}
	}
	root := p.survey.pythons[rootDir]
	for _, manager := range managers {
		if root.has("tool." + manager) {
			p.manager, p.basis = manager, root.evidence("tool."+manager, "")
			return
		}
	}
	p.manager, p.basis = "pip", p.evidence("project", "")
	if !p.has("project") {
		p.basis = presence(p.file)
	}
}

func (p *pythonProject) offer(capability, why string, vector []string, evidence ...facts.CommandEvidence) *Command {
	return p.survey.offer(convention("python", why), p.dir, capability, vector, appendNew(evidence, p.basis)...)
}

func (p *pythonProject) offerInstall() {
	why := "it is how " + p.manager + " installs the project's dependencies"
	requirements := p.survey.tree.first(p.dir, "requirements-dev.txt dev-requirements.txt requirements.txt")
	switch {
	case p.manager == "uv" && p.locked:
		p.offer(Install, why, strings.Fields("uv sync --locked"))
	case p.manager == "uv":
		p.offer(Install, why, strings.Fields("uv sync"))
	case p.manager != "pip":
		p.offer(Install, why, []string{p.manager, "install"})
	case p.has("project") || p.has("build-system"):
		vector := strings.Fields("python -m pip install -e .")
		if extra := p.developmentSet("project.optional-dependencies"); extra != "" {
			vector[len(vector)-1] = ".[" + extra + "]"
		} else if group := p.developmentSet("dependency-groups"); group != "" {
			vector = append(vector, "--group", group)
		}
		p.offer(Install, why, vector)
	case requirements != "":
		p.offer(Install, why, strings.Fields("python -m pip install -r "+path.Base(requirements)), presence(requirements))
	}
}

func (p *pythonProject) developmentSet(table string) string {
	for name := range strings.FieldsSeq("dev development test tests testing") {
		if p.has(table + "." + name) {
			return name
		}
	}
	return ""
}

func (p *pythonProject) offerBuild() {
	if !p.has("build-system") {
		return
	}
	vector := []string{p.manager, "build"}
	if p.manager == "pip" {
		vector = strings.Fields("python -m build")
	}
	// The build backend is fetched into an environment of its own.
	p.offer(Build, "the project names a build system", vector, p.evidence("build-system", p.text("build-system.build-backend"))).
		Effects.Net = []string{"*"}
}

func (p *pythonProject) offerTests() {
	tests := p.survey.tree.first(p.dir, "tests test")
	if p.offerTool(TestAll, "pytest", "pytest.ini conftest.py tests/conftest.py") {
		if unit := p.survey.tree.first(p.dir, "tests/unit test/unit tests/unit_tests"); unit != "" {
			p.offerTool(TestUnit, "pytest", "pytest.ini conftest.py tests/conftest.py", strings.Join(partsBelow(p.dir, unit), "/"))
		}
		return
	}
	if p.offerTool(TestAll, "tox", "tox.ini tox.toml") || p.offerTool(TestAll, "nox", "noxfile.py") || !p.survey.tree.holdsTests(tests) {
		return
	}
	vector := strings.Fields("python -m unittest discover -s " + path.Base(tests))
	if p.manager != "pip" {
		vector = append([]string{p.manager, "run"}, vector...)
	}
	p.offer(TestAll, "there is a folder of tests and no other test runner", vector, presence(tests)).Origin.Rank = RankGuess
}

func (p *pythonProject) offerCheckers() {
	ruff := []string{"check", "."}
	if p.get("tool.ruff.fix") == true { // A lint command should report, not rewrite.
		ruff = []string{"check", "--no-fix", "."}
	}
	p.offerTool(Lint, "ruff", "ruff.toml .ruff.toml", ruff...)
	p.offerTool(Lint, "flake8", ".flake8")
	p.offerTool(Lint, "pylint", ".pylintrc pylintrc", "--recursive=y", ".")
	if p.has("tool.mypy.files") || p.has("tool.mypy.packages") || p.has("tool.mypy.modules") {
		p.offerTool(Typecheck, "mypy", "")
	} else {
		p.offerTool(Typecheck, "mypy", "mypy.ini .mypy.ini", ".")
	}
	// basedpyright also reads Pyright's settings.
	if !p.offerTool(Typecheck, "basedpyright", "") {
		p.offerTool(Typecheck, "pyright", "pyrightconfig.json")
	}
	p.offerTool(Typecheck, "ty", "ty.toml", "check")
}

// offerTool offers a tool that the project configures, or with less weight one that it only depends on.
func (p *pythonProject) offerTool(capability, tool, settingsFiles string, arguments ...string) bool {
	listedIn := p.dependencyList(tool)
	vector := append(p.runner(listedIn), append([]string{tool}, arguments...)...)
	switch settings := p.survey.tree.first(p.dir, settingsFiles); {
	case p.has("tool." + tool):
		p.offer(capability, tool+" is configured", vector, p.evidence("tool."+tool, ""))
	case settings != "":
		p.offer(capability, tool+" is configured", vector, presence(settings))
	case listedIn != "":
		p.offer(capability, tool+" is a dependency", vector, p.evidence(listedIn, tool)).Origin.Rank = RankGuess
	default:
		return false
	}
	return true
}

// runner gives the words that start a tool from the dependency list with this key.
func (p *pythonProject) runner(listedIn string) []string {
	if p.manager == "pip" {
		return []string{"python", "-m"}
	}
	words := []string{p.manager, "run"}
	if extra, ok := strings.CutPrefix(listedIn, "project.optional-dependencies."); ok && p.manager == "uv" {
		return append(words, "--extra", extra)
	}
	defaults := append(texts(p.get("tool.uv.default-groups")), "dev")
	if group, ok := strings.CutPrefix(listedIn, "dependency-groups."); ok && p.manager == "uv" &&
		!slices.Contains(defaults, group) && !slices.Contains(defaults, "all") {
		return append(words, "--group", group)
	}
	return words
}

// dependencyList returns the key of the first list that holds a package, the ones installed by default first.
func (p *pythonProject) dependencyList(name string) string {
	keys := strings.Fields("project.dependencies dependency-groups.dev tool.uv.dev-dependencies tool.poetry.dev-dependencies")
	for table := range strings.FieldsSeq("dependency-groups project.optional-dependencies tool.pdm.dev-dependencies") {
		for _, set := range append([]string{p.developmentSet(table)}, p.keys(table)...) {
			keys = append(keys, table+"."+set)
		}
	}
	for _, group := range p.keys("tool.poetry.group") {
		keys = append(keys, "tool.poetry.group."+group+".dependencies")
	}
	for _, key := range keys {
		for _, requirement := range append(texts(p.get(key)), p.keys(key)...) {
			if end := strings.IndexAny(requirement+" ", " <>=!~[;@("); strings.EqualFold(requirement[:end], name) {
				return key
			}
		}
	}
	return ""
}
