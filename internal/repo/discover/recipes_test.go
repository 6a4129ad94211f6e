package discover_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
)

// offered lists each command as "capability: command -> the programs behind it".
func offered(t testing.TB, dir string) (all []string) {
	t.Helper()
	survey, err := discover.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range survey.Commands {
		var programs []string
		for _, call := range command.Calls {
			if !call.Direct {
				programs = append(programs, call.Program)
			}
		}
		all = append(all, strings.TrimSpace(command.Capability+": "+command.String()+" -> "+strings.Join(programs, " ")))
	}
	return all
}

const (
	sampleTaskfile = "version: 3\nvars: {GO: go, V: {sh: git describe}}\nincludes: {db: db}\ntasks:\n  build: {internal: true, cmd: cc}\n" +
		"  test:\n    deps: [db:up]\n    cmds: ['{{.GO}} test {{.CLI_ARGS}}', {task: build}]\n  lint: ruff check\n"
	sampleJustfile = "import 'more.just'\ntool := 'cargo'\nv := `git describe`\n\n[private]\nlint:\n  ruff\n\nbuild target:\n  cc\n\n" +
		"# Run `them`\ntest filter='a:b' *args: (build 'x') up\n  @{{ tool }} test \\\n    --all\n"
)

func TestWrappersAreReadAndFollowed(t *testing.T) {
	const project = "[project]\nname = 'a'\n"
	for _, c := range []struct {
		files map[string]string
		want  []string
	}{
		{map[string]string{"Taskfile.yml": sampleTaskfile, "db/Taskfile.yml": "tasks: {up: [docker up]}"}, []string{"lint: task lint -> ruff git", "test.all: task test -> docker cc go git"}},
		{map[string]string{"justfile": sampleJustfile, "more.just": "up:\n\tdocker up\n"}, []string{"test.all: just test -> cc docker cargo git"}},
		{map[string]string{"Taskfile.yml": "tasks: &a {test: {cmds: [*a]}}"}, nil},
		{map[string]string{"Makefile": "sync:\n\tuv sync --all-extras\n"}, []string{"deps.install: make sync -> uv"}},
		{map[string]string{"Makefile": "sync:\n\trsync a b\n"}, nil},
		{map[string]string{"pyproject.toml": project, "tests/sample.pdf": ""}, []string{"deps.install: python -m pip install -e . -> "}},
		{map[string]string{"pyproject.toml": project, "tests/a/test_a.py": ""}, []string{"deps.install: python -m pip install -e . -> ", "test.all: python -m unittest discover -s tests -> "}},
	} {
		got := offered(t, testkit.Tree(t, c.files))
		if !slices.EqualFunc(got, c.want, func(got, want string) bool { return got == strings.TrimSpace(want) }) {
			t.Errorf("%v: got %q, want %q", c.files, got, c.want)
		}
	}
}

func TestAnIgnoredLockCountsOnceCommitted(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	dir := testkit.Tree(t, map[string]string{"pyproject.toml": "[project]\nname = 'a'\n", "uv.lock": "", ".gitignore": "*.lock"})
	for _, step := range [][2]string{{"init", "pip"}, {"add -f .", "pip"}, {"commit --no-gpg-sign --no-verify -m x", "uv sync --locked"}} {
		if out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir, "-c", "user.name=t", "-c", "user.email=t@example.com"}, strings.Fields(step[0])...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if got := offered(t, dir); !strings.Contains(got[0], step[1]) {
			t.Errorf("after git %s: got %q, want %s", step[0], got, step[1])
		}
	}
}

func FuzzRecipes(f *testing.F) {
	f.Add(sampleJustfile)
	f.Add(sampleTaskfile)
	f.Fuzz(func(t *testing.T, text string) {
		offered(t, testkit.Tree(t, map[string]string{"justfile": text, "Taskfile.yml": text}))
	})
}
