package repo

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func allChanges(r *Repository) string {
	var all []string
	for _, entry := range r.Entries {
		all = append(all, entry.Changes...)
	}
	return strings.Join(all, "\n")
}

func content(t testing.TB, root, name string) string {
	t.Helper()
	return string(must(os.ReadFile(filepath.Join(root, name)))(t))
}

func edit(t *testing.T, root, name, old, replacement string) {
	t.Helper()
	text, _ := os.ReadFile(filepath.Join(root, name))
	if !bytes.Contains(text, []byte(old)) {
		t.Fatalf("%s does not hold %q", name, old)
	}
	testkit.Write(t, root, files{name: strings.Replace(string(text), old, replacement, 1)})
}

func TestDrift(t *testing.T) {
	for name, test := range map[string]struct{ fixture, file, old, replacement, want string }{
		"the script":              {"npm-package", "package.json", "node --test", "node other.js", "package.json:5: scripts.test changed"},
		"a new hook":              {"npm-package", "package.json", `"test"`, `"pretest": "x", "test"`, "scripts.pretest is new"},
		"an install hook":         {"npm-package", "package.json", `"test"`, `"postinstall": "x", "test"`, "scripts.postinstall is new"},
		"the scripts' shell":      {"npm-package", ".npmrc", "", "script-shell=./other", "script-shell is new"},
		"the manager":             {"npm-package", "yarn.lock", "", "", "do not define it"},
		"a new command":           {"npm-package", "package.json", `"test"`, `"lint": "x", "test"`, "not in the lock"},
		"a member's script":       {"pnpm-workspace", "apps/web/package.json", "playwright test", "other", "scripts.test:browser changed"},
		"a step's variables":      {"pnpm-workspace", ".github/workflows/ci.yml", "PAYMENTS_KEY:", "OTHER:", "effects differ"},
		"a recipe":                {"makefile", "Makefile", "./scripts/smoke.sh", "true", "target test changed"},
		"a variable":              {"makefile", "Makefile", "CC ?= cc", "CC ?= other", "Makefile changed"},
		"a script file":           {"makefile", "scripts/smoke.sh", "hello", "bye", "scripts/smoke.sh changed"},
		"a file that make favors": {"makefile", "GNUmakefile", "", "test:\n\tother\n", "GNUmakefile is new"},
		"the lock's arguments":    {"npm-package", LockFile, `"run",`, `"exec",`, "do not define it"},
		"the lock's effects":      {"npm-package", LockFile, `"env": []`, `"env": ["TOKEN"]`, "effects differ"},
		"the lock's environment":  {"pnpm-workspace", LockFile, `"environment": "ci"`, `"environment": "local"`, "do not define it"},

		"not moved lines":       {"npm-package", "package.json", "{", "{\n\n\"version\": \"2.0.0\",", ""},
		"not another script":    {"npm-package", "package.json", `"test"`, `"start": "x", "test"`, ""},
		"not a manager upgrade": {"pnpm-workspace", "package.json", "10.4.1", "10.5.0", ""},
		"not a comment":         {"makefile", "Makefile", "lint:", "# Check it.\n\nlint:", ""},
		"not a build's output":  {"makefile", "greet", "", "built", ""},
		"not a dependency":      {"go-module", "go.mod", "go 1.21", "go 1.22\nrequire example.com/x v1.0.0", ""},
		"not installed code":    {"npm-package", "node_modules/a/package.json", "", `{"scripts": {"test": "x"}}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			root := locked(t, fixture(t, test.fixture))
			edit(t, root, test.file, test.old, test.replacement)
			r := open(t, root)
			if got := allChanges(r); !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
				t.Fatalf("changes are %q, want %q", got, test.want)
			}
			must(r.Refresh())(t)
			if got := allChanges(open(t, root)); got != "" {
				t.Errorf("after a refresh: %s", got)
			}
		})
	}
}

func TestALostChoiceIsDriftAndNotAnotherChoice(t *testing.T) {
	root := locked(t, testkit.Tree(t, files{"go.mod": goMod, "Makefile": "test:\n\tgo test -race ./..."}))
	edit(t, root, "Makefile", "test:", "other:")
	if resolution := must(open(t, root).Resolve(t.Context(), denyDrift, Query{Capability: "test.all"}))(t); resolution.Usable() {
		t.Errorf("%v is usable", resolution.Command)
	}
}

func TestVersion1SampleReadsAndIsWhatInitWrites(t *testing.T) {
	sample := content(t, "testdata", "v1/commands.lock.json")
	root := fixture(t, "npm-package")
	must(open(t, root).Override(Choice{Query: Query{Capability: "test.unit"}, Words: []string{"npm test"}, Reason: "All tests are unit tests"}))(t)
	if got := content(t, root, LockFile); got != sample {
		t.Errorf("the lock differs from the sample:\n%s", got)
	}
	testkit.Write(t, root, files{LockFile: "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")})
	if r := open(t, root); allChanges(r) != "" || answer(t, r, Query{Capability: "test.unit"}) != "npm test" {
		t.Errorf("saved on Windows, the sample reads otherwise: %s", allChanges(r))
	}
}

func TestBadLocksAreRefused(t *testing.T) {
	const folder = `"working_directory": "."`
	for _, test := range []struct{ old, replacement, want string }{
		{folder, `"working_directory": "/srv"`, "is absolute"},
		{folder, `"working_directory": "C:/src"`, "drive path"},
		{folder, `"working_directory": "a\\b"`, "backslash"},
		{folder, `"working_directory": "a/../.."`, "climbs"},
		{`"component": "."`, `"component": ".."`, "climbs"},
		{`"executable": "npm"`, `"executable": "../npm"`, "climbs"},
		{`"executable": "npm"`, `"executable": ""`, "is empty"},
		{`"deps.install"`, `"deploy"`, "not a capability"},
		{`"local"`, `"prod"`, "not an environment"},
		{`"project"`, `"/"`, "only \"project\""},
		{`"version": 1`, `"version": 2`, "version 2"},
		{`"source"`, `"approved": true, "source"`, "unknown field"},
		{`"commands": [`, `"commands": [null,`, "must be an object"},
		{`"commands": [`, "<<<<<<< HEAD\n", ":3: not valid JSON"},
	} {
		root := locked(t, fixture(t, "npm-package"))
		edit(t, root, LockFile, test.old, test.replacement)
		if _, err := Open(root, root); err == nil || !strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), LockFile) {
			t.Errorf("%s gives %v, want %q", test.replacement, err, test.want)
		}
	}
}

func TestTheLockIsKeptWhenItCannotBeRewritten(t *testing.T) {
	root := locked(t, fixture(t, "pnpm-workspace"))
	before := content(t, root, LockFile)
	if err := open(t, root).Init(); err == nil {
		t.Error("a second init succeeds")
	}
	edit(t, root, "apps/web/package.json", "{", "{,")
	if _, err := open(t, root).Refresh(); err == nil || !strings.Contains(err.Error(), "apps/web/package.json:1") {
		t.Errorf("a refresh from a broken manifest gives %v", err)
	}
	if content(t, root, LockFile) != before {
		t.Error("the lock changed")
	}
}

func TestWhichUnreadableFilesFailACheck(t *testing.T) {
	for file, passes := range map[string]bool{"Cargo.toml": false, ".github/workflows/new.yml": false, "templates/app/package.json": true} {
		root := locked(t, fixture(t, "go-module"))
		testkit.Write(t, root, files{file: "{{ name"})
		if check := must(open(t, root).Check(t.Context(), denyDrift))(t); check.OK != passes || len(check.Problems) != 1 {
			t.Errorf("%s: ok is %v, with the problems %v", file, check.OK, check.Problems)
		}
	}
}

func TestTheLockIsNotWrittenThroughALink(t *testing.T) {
	root, elsewhere := fixture(t, "go-module"), testkit.Tree(t, nil)
	testkit.Link(t, root, ".skillvisa", elsewhere)
	if err := open(t, root).Init(); err == nil || len(must(os.ReadDir(elsewhere))(t)) > 0 {
		t.Errorf("init gives %v", err)
	}
}

func TestOverride(t *testing.T) {
	root := locked(t, testkit.Tree(t, files{"package.json": `{"scripts": {"test": "jest", "ci": "jest --ci"}}`, "go.mod": goMod}))
	query := Query{Capability: "test.all"}
	expect := func(when, want, drift string) {
		t.Helper()
		if r := open(t, root); answer(t, r, query) != want || allChanges(r) != drift {
			t.Fatalf("%s: %q with drift %q", when, answer(t, r, query), allChanges(r))
		}
	}
	expect("at first", Ambiguous, "")
	must(open(t, root).Override(Choice{Query: query, Words: []string{"go", "test", "-run", "A|B"}}))(t)
	expect("overridden", "go test -run 'A|B'", "")
	must(open(t, root).Override(Choice{Query: query, Words: []string{"npm run ci"}}))(t)
	edit(t, root, "package.json", "--ci", "--other")
	must(open(t, root).Override(Choice{Query: Query{Capability: "lint"}, Words: []string{"true"}}))(t)
	expect("with its script changed", "npm run ci", "package.json:1: scripts.ci changed")
	must(open(t, root).Refresh())(t)
	expect("refreshed", "npm run ci", "")
	if err := open(t, root).RemoveOverride(query); err != nil {
		t.Fatal(err)
	}
	expect("removed", Ambiguous, "")
	if open(t, root).RemoveOverride(query) == nil {
		t.Error("it can be removed twice")
	}
}

func TestBadOverridesAreRefused(t *testing.T) {
	root := fixture(t, "go-module")
	testkit.Link(t, root, "out", testkit.Tree(t, nil))
	for want, choice := range map[string]Choice{
		"uses &&":           {Words: []string{"go vet && go test"}},
		"uses a pipe":       {Words: []string{"go", "test", "|", "tee"}},
		"uses redirection":  {Words: []string{"go", "test", ">", "log"}},
		"uses substitution": {Words: []string{"go test $(go list)"}},
		"assignment":        {Words: []string{"CI=1", "go", "test"}},
		"--net cannot":      {Words: []string{"true"}, Net: []string{"not a host"}},
		"give the command":  {},
		"climbs":            {Words: []string{"true"}, Dir: ".."},
		"not a folder":      {Words: []string{"true"}, Dir: "go.mod"},
		"leads outside":     {Words: []string{"true"}, Dir: "out"},
	} {
		choice.Capability = "test.all"
		if _, err := open(t, root).Override(choice); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", choice.Words, err, want)
		}
	}
	if open(t, root).Locked() {
		t.Error("a refused override wrote a lock")
	}
}

func FuzzParseLock(f *testing.F) {
	f.Add([]byte(content(f, "testdata", "v1/commands.lock.json")))
	f.Fuzz(func(t *testing.T, text []byte) {
		commands, err := parseLock(text)
		if err != nil {
			return
		}
		for _, command := range commands {
			if slices.Contains(strings.Split(command.WorkingDirectory, "/"), "..") || command.Arguments == nil {
				t.Errorf("accepted %+v", command)
			}
		}
	})
}
