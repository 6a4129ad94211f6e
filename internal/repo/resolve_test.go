package repo

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
)

func TestFixturesResolve(t *testing.T) {
	// In order: deps.install, build, lint, typecheck, test.unit, test.all.
	for name, want := range map[string][6]string{
		"pnpm-workspace":  {"pnpm install --frozen-lockfile", "pnpm run build", "pnpm run lint", "pnpm run typecheck", "pnpm run test:unit", "pnpm run test"},
		"go-module":       {"go mod download", "go build ./...", "go vet ./...", "go vet ./...", "go test -short ./...", "go test ./..."},
		"python-project":  {"uv sync --locked", "uv build", "uv run ruff check .", "uv run mypy .", "uv run pytest tests/unit", "uv run pytest"},
		"makefile":        {Missing, "make all", "make lint", Missing, Missing, "make test"},
		"npm-package":     {"npm install", Missing, Missing, Missing, Missing, "npm run test"},
		"cargo-workspace": {"cargo fetch", "cargo build --workspace", "cargo clippy --workspace --all-targets", "cargo check --workspace --all-targets", "cargo test --workspace --lib --bins", "cargo test --workspace"},
	} {
		r := open(t, locked(t, fixture(t, name)))
		for i, capability := range discover.Capabilities() {
			if got := answer(t, r, Query{Capability: capability}); got != want[i] {
				t.Errorf("%s: %s is %q, want %q", name, capability, got, want[i])
			}
		}
		if changes := allChanges(r); changes != "" {
			t.Errorf("%s drifts from a fresh lock: %s", name, changes)
		}
	}
}

func TestComponentsOfAWorkspace(t *testing.T) {
	root := fixture(t, "pnpm-workspace")
	for _, test := range []struct {
		here  string
		query Query
		want  string
	}{
		{".", Query{"test.all", "apps/web/", ""}, "apps/web: pnpm run test"},
		{".", Query{"test.all", "@storefront/money", ""}, "packages/money: pnpm run test"},
		{".", Query{"deps.install", "apps/web", ""}, "pnpm install --frozen-lockfile"},
		{".", Query{"lint", "apps/web", ""}, Missing},
		{".", Query{"test.all", "", "ci"}, "pnpm test (ci)"},
		{".", Query{"lint", "", "ci"}, Missing},
		{".", Query{"build", "apps/web", "ci"}, "apps/web: pnpm run build (ci)"},
		{"apps/web", Query{"test.all", "", ""}, "apps/web: pnpm run test"},
		{"apps/web", Query{"lint", "", ""}, "pnpm run lint"},
	} {
		r := must(Open(root, filepath.Join(root, test.here)))(t)
		if got := answer(t, r, test.query); got != test.want {
			t.Errorf("from %s, %v is %q, want %q", test.here, test.query, got, test.want)
		}
	}
	for _, query := range []Query{{"tests", "", ""}, {"lint", "nowhere", ""}, {"lint", "../x", ""}, {"lint", "", "staging"}} {
		if _, err := open(t, root).Choose(query); err == nil {
			t.Errorf("%v is accepted", query)
		}
	}
}

func TestChoices(t *testing.T) {
	const (
		jest     = `{"scripts": {"test": "jest"}}`
		workflow = ".github/workflows/ci.yml"
		project  = "[project]\nname = 'p'\n"
	)
	runs := func(on, step string) string { return fmt.Sprintf("on: %s\njobs: {a: {steps: [{run: %s}]}}", on, step) }
	for name, test := range map[string]struct {
		files            files
		capability, want string
	}{
		"a target beats a convention":         {files{"go.mod": goMod, "Makefile": "test:\n\tgo test -race ./..."}, "test.all", "make test"},
		"a convention beats make all":         {files{"go.mod": goMod, "Makefile": "all:\n\tcc x.c"}, "build", "go build ./..."},
		"make all that tests is no build":     {files{"Makefile": "all:\n\tgo test ./..."}, "build", Missing},
		"make check that lints":               {files{"Makefile": "check:\n\truff check ."}, "lint", "make check"},
		"make check as GNU means it":          {files{"Makefile": "check:\n\t./run-suite"}, "test.all", "make check"},
		"make install of dependencies":        {files{"Makefile": "install:\n\tpip install -r requirements.txt"}, "deps.install", "make install"},
		"make install of the product":         {files{"Makefile": "install:\n\tgo install ./cmd/x"}, "deps.install", Missing},
		"an included target":                  {files{"Makefile": "include mk/*.mk", "mk/a.mk": "lint:\n\tx"}, "lint", "make lint"},
		"a target and a script tie":           {files{"package.json": jest, "Makefile": "test:\n\tmocha"}, "test.all", Ambiguous},
		"the target runs the script":          {files{"package.json": jest, "Makefile": "test:\n\tnpm test"}, "test.all", "make test"},
		"the script runs the target":          {files{"package.json": `{"scripts": {"test": "make test"}}`, "Makefile": "test:\n\tx"}, "test.all", "npm run test"},
		"CI settles a tie":                    {files{"package.json": jest, "Makefile": "test:\n\tmocha", workflow: runs("push", "npm test")}, "test.all", "npm run test"},
		"two toolchains tie, whatever CI":     {files{"package.json": jest, "go.mod": goMod, workflow: runs("push", "npm test")}, "test.all", Ambiguous},
		"two lock files tie":                  {files{"package.json": jest, "yarn.lock": "", "package-lock.json": ""}, "test.all", Ambiguous},
		"packageManager settles lock files":   {files{"package.json": `{"packageManager": "yarn@4.1.0"}`, "yarn.lock": "", "package-lock.json": ""}, "deps.install", "yarn install --immutable"},
		"devEngines names the manager":        {files{"package.json": `{"devEngines": {"packageManager": {"name": "bun"}}}`}, "deps.install", "bun install"},
		"npm with a lock file":                {files{"package.json": jest, "package-lock.json": ""}, "deps.install", "npm ci"},
		"an ignored lock file does not count": {files{"package.json": jest, "package-lock.json": "", ".gitignore": "package-lock.json"}, "deps.install", "npm install"},
		"test:all beats test":                 {files{"package.json": `{"scripts": {"test": "a", "test:all": "b"}}`}, "test.all", "npm run test:all"},
		"npm's placeholder is no test":        {files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, "test.all", Missing},
		"the only component below":            {files{"api/go.mod": goMod, "examples/a/go.mod": goMod}, "test.all", "api: go test ./..."},
		"two components below":                {files{"api/go.mod": goMod, "web/package.json": jest}, "test.all", Ambiguous},
		"a yarn member takes its manager":     {files{"package.json": `{"workspaces": {"packages": ["p/*"]}}`, "yarn.lock": "", "p/a/package.json": jest}, "test.all", "p/a: yarn run test"},
		"ci where nothing is local":           {files{workflow: runs("push", "cargo test")}, "test.all", "cargo test (ci)"},
		"pull requests beat releases":         {files{workflow: runs("[pull_request]", "cargo build"), ".github/workflows/z.yml": runs("release", "cargo build --release")}, "build", "cargo build (ci)"},
		"golangci-lint where configured":      {files{"go.mod": goMod, ".golangci.yml": ""}, "lint", "golangci-lint run"},
		"a crate without a library":           {files{"Cargo.toml": "[package]\nname = 'c'"}, "test.unit", "cargo test --bins"},
		"pip with a dev extra":                {files{"pyproject.toml": project + "optional-dependencies.dev = ['pytest']"}, "deps.install", "python -m pip install -e '.[dev]'"},
		"pip with requirements":               {files{"pyproject.toml": "[tool.black]", "requirements.txt": ""}, "deps.install", "python -m pip install -r requirements.txt"},
		"poetry":                              {files{"pyproject.toml": "[tool.poetry.group.test.dependencies]\npytest = '*'"}, "test.all", "poetry run pytest"},
		"uv with pytest in an extra":          {files{"pyproject.toml": project + "optional-dependencies.test = ['pytest>=8']", "uv.lock": ""}, "test.all", "uv run --extra test pytest"},
		"a plugin is not its tool":            {files{"pyproject.toml": project + "dependencies = ['mypy-extensions']"}, "typecheck", Missing},
		"a task beats a tool":                 {files{"pyproject.toml": "[tool.pdm.scripts]\ntest = 'pytest -x'\n[tool.pytest]"}, "test.all", "pdm run test"},
		"unittest without a runner":           {files{"pyproject.toml": project, "tests/test_a.py": ""}, "test.all", "python -m unittest discover -s tests"},
		"ruff does not rewrite":               {files{"pyproject.toml": "[tool.ruff]\nfix = true"}, "lint", "python -m ruff check --no-fix ."},
	} {
		if got := answer(t, open(t, testkit.Tree(t, test.files)), Query{Capability: test.capability}); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestRoot(t *testing.T) {
	project := testkit.Tree(t, files{
		"go.mod": goMod, "api/go.mod": goMod, "fixtures/shop/go.mod": goMod, "fixtures/shop/cli/go.mod": goMod,
		"own/" + LockFile: `{"version": 1, "commands": []}`, "own/src/file": "", "fixtures/makefile/file": "",
	})
	for here, want := range map[string]string{"api": ".", "fixtures/shop/cli": "fixtures/shop", "own/src": "own"} {
		if r := must(Open(project, filepath.Join(project, here)))(t); r.Root != filepath.Join(project, want) {
			t.Errorf("from %s the root is %s, want %s", here, r.Root, want)
		}
	}
}

func TestProfile(t *testing.T) {
	r := open(t, fixture(t, "npm-package"))
	profile := func(value any) (*Profile, error) {
		skill := &facts.Skill{Manifest: facts.Manifest{Extra: map[string]any{"metadata": map[string]any{requiresKey: value}}}}
		return r.Profile(t.Context(), denyDrift, skill, Query{})
	}
	for _, test := range []struct {
		value     any
		count     int
		satisfied bool
	}{
		{nil, 0, true}, {"deps.install, test.all", 2, true}, {[]any{"test.all", "test.all"}, 1, true},
		{"test.all lint", 2, false}, {"deploy", 1, false},
	} {
		if got := must(profile(test.value))(t); len(got.Requires) != test.count || got.Satisfied != test.satisfied {
			t.Errorf("%v gives %d capabilities, satisfied %v", test.value, len(got.Requires), got.Satisfied)
		}
	}
	if _, err := profile(map[string]any{"test.all": true}); err == nil || !strings.Contains(err.Error(), requiresKey) {
		t.Errorf("a mapping gives %v", err)
	}
}

func BenchmarkOpen(b *testing.B) {
	tree := files{"package.json": `{"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}`}
	for i := range 300 {
		tree[fmt.Sprintf("packages/p%d/package.json", i)] = `{"scripts": {"build": "tsc", "lint": "eslint .", "test": "npm run build && vitest run"}}`
		tree[fmt.Sprintf("packages/p%d/src/index.ts", i)] = ""
	}
	root := locked(b, testkit.Tree(b, tree))
	for b.Loop() {
		open(b, root)
	}
}
