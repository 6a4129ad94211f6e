package discover

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

type files = map[string]string

const workflowFile = workflowFolder + "/ci.yml"

func survey(t testing.TB, root string) *Survey {
	t.Helper()
	s, err := Read(root)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func traced(t *testing.T, tree files, vector ...string) *Command {
	t.Helper()
	command := NewCommand(TestAll, ".", ".", vector)
	survey(t, testkit.Tree(t, tree)).Trace(command)
	return command
}

func TestWhichFoldersAreComponents(t *testing.T) {
	s := survey(t, testkit.Tree(t, files{
		"package.json": `{"workspaces": ["packages/**", "{a,b}/*", "!packages/old"]}`,
		".gitignore":   "dist/\n/out\n*.tmp\n!keep.tmp\ngen/**\n!gen/kept\n",

		"packages/fixtures/package.json": "{}", "packages/old/package.json": "{}", "b/x/package.json": "{}",
		"src/out/go.mod": "module m", "keep.tmp/go.mod": "module m", "gen/kept/Makefile": "", "gen/.gitignore": "!Makefile",
		"lib/makefile/go.mod": "module m",

		"packages/dist/package.json": "{}", "out/go.mod": "module m", "x.tmp/go.mod": "module m", "gen/a/Makefile": "",
		"node_modules/a/package.json": "{}", "testdata/go.mod": "broken", "vendor/a/Makefile": "", ".hidden/go.mod": "module m",
		"env/pyvenv.cfg": "", "env/a/pyproject.toml": "", "clone/.git": "", "clone/go.mod": "module m",
	}))
	var got []string
	for _, component := range s.Components {
		got = append(got, component.Path+"<"+component.Workspace)
	}
	want := []string{".<", "b/x<.", "gen/kept<", "keep.tmp<", "lib/makefile<", "packages/fixtures<.", "packages/old<", "src/out<"}
	if !slices.Equal(got, want) || len(s.Problems) > 0 {
		t.Errorf("got %q with %v\nwant %q", got, s.Problems, want)
	}
}

func TestEvidenceAndCallsBehindACommand(t *testing.T) {
	for name, test := range map[string]struct {
		files                   files
		vector, evidence, calls string
	}{
		"hooks and nested scripts that loop": {
			files{"package.json": "{\"scripts\": {\n\"test\": \"run-s check:* && npm t\",\n\"check:a\": \"cross-env A=1 jest\",\n\"posttest\": \"x | $Y\", \"other\": \"no\"}}"},
			"npm run test", "package.json:2 package.json:3 package.json:4", "npm run-s cross-env jest npm x *",
		},
		"a filter picks members": {
			files{"pnpm-workspace.yaml": "packages: [a, b]", "a/package.json": `{"name": "first", "scripts": {"x": "one"}}`, "b/package.json": `{"scripts": {"x": "two"}}`},
			"pnpm --filter first x", "a/package.json:1", "pnpm one",
		},
		"a package that is no component": {
			files{"fixtures/a/package.json": `{"scripts": {"test": "one"}}`},
			"npm --prefix fixtures/a test", "fixtures/a/package.json:1", "npm one",
		},
		"make through variables, folders and scripts": {
			files{
				"Makefile":     "GET := /usr/bin/CURL.exe\nV = $(shell git describe)\ntest: a.out\n\t@cd sub && $(MAKE)\n%.out:\n\t-$(GET) x\nother:\n\tno",
				"sub/Makefile": "first:\n\tbash ./run.sh", "sub/run.sh": "sudo -u me rm x",
			},
			"make -j 2 test", "Makefile:3 Makefile:5 sub/Makefile:1 sub/run.sh:1 sub/Makefile:1 Makefile:1", "make curl make bash sudo rm git",
		},
		"a Makefile that git ignores": {
			files{"Makefile": "test:\n\tone", "GNUmakefile": "test:\n\ttwo", ".gitignore": "GNUmakefile"},
			"make test", "GNUmakefile:1 GNUmakefile:1", "make two",
		},
		"tasks": {
			files{"pyproject.toml": "[tool.poe.tasks]\nunit = 'pytest'\n\ntest = ['unit', {shell = 'a | b'}]"},
			"uv run poe test", "pyproject.toml:4 pyproject.toml:2", "uv poe pytest a b",
		},
		"a script for another interpreter": {
			files{"check": "#!/usr/bin/env python3\nprint(1)"}, "./check", "check:1", "check",
		},
	} {
		command := traced(t, test.files, strings.Fields(test.vector)...)
		var evidence, calls []string
		for _, piece := range command.Evidence {
			evidence = append(evidence, fmt.Sprintf("%s:%d", piece.File, piece.Line))
		}
		for _, call := range command.Calls {
			calls = append(calls, call.Program)
		}
		if strings.Join(evidence, " ") != test.evidence || strings.Join(calls, " ") != test.calls {
			t.Errorf("%s:\nevidence %v\ncalls %v", name, evidence, calls)
		}
	}
}

func TestWhatAVectorItselfDoes(t *testing.T) {
	for vector, want := range map[string][2]bool{ // installs, hands text to a shell
		"npm ci": {true}, "yarn": {true}, "env A=1 pnpm --dir x i": {true}, "python3.12 -m pip install x": {true}, "go mod download": {true},
		"npm run install": {}, "yarn test": {}, "go test ./install": {}, "bash run.sh -c x": {}, "npx jest -c x": {},
		"sh -c x": {false, true}, "env bash -euc x": {false, true}, "cmd.exe /C x": {false, true}, "pwsh -Command x": {false, true},
	} {
		var got [2]bool
		for _, call := range traced(t, nil, strings.Fields(vector)...).Calls {
			got = [2]bool{got[0] || call.Direct && call.Installs, got[1] || call.Direct && call.ShellText}
		}
		if got != want {
			t.Errorf("%s: got %v, want %v", vector, got, want)
		}
	}
}

func TestWorkflowSteps(t *testing.T) {
	s := survey(t, testkit.Tree(t, files{workflowFile: `on: {pull_request: }
env: {REGION: eu}
defaults: {run: {working-directory: api}}
jobs:
  a:
    steps:
      - run: &lint go vet ./...
      - run: |
          # Both are plain.
          go mod download
          go test -short ./...
        working-directory: ./
        env: {TOKEN: "${{ secrets.TOKEN }}"}
      - run: echo done
      - run: npm ci && npm test
      - run: go test ${{ matrix.flags }}
      - {run: go build, working-directory: ../up}
      - {run: go build, shell: pwsh}
  b:
    steps: [{run: *lint}]
  c: {uses: ./other.yml}
`}))
	var got []string
	for _, c := range s.Commands {
		got = append(got, fmt.Sprint(c.Capability, " ", c.WorkingDirectory, " ", c, " ", c.Effects.Env, c.Evidence[0].Line, len(c.Evidence)))
	}
	for _, step := range s.Unconvertible {
		got = append(got, fmt.Sprintf("%d %.16s %v", step.Line, step.Reason, step.Capabilities))
	}
	want := []string{
		"deps.install . go mod download [REGION TOKEN] 10 1", "lint api go vet ./... [REGION] 7 2", "test.unit . go test -short ./... [REGION TOKEN] 11 1",
		"15 uses && [deps.install test.all]", "16 uses substitutio [test.all]", "17 has an unusable  [build]", "18 is written for p [build]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestUnreadableFilesAreProblems(t *testing.T) {
	for _, test := range []struct {
		file, text, message string
		line                int
	}{
		{"package.json", "{\n\"a\": 1,\n}", "not valid JSON", 3},
		{"package.json", "", "not valid JSON", 1},
		{"package.json", "{\n\"scripts\": []}", "must be a JSON object", 2},
		{"package.json", `{"packageManager": "./run@1"}`, "package manager", 1},
		{"pnpm-workspace.yaml", "\npackages: a", "not valid YAML", 2},
		{"pyproject.toml", "[a]\nb = ", "not valid TOML", 2},
		{"go.mod", "go 1.21", "no module line", 1},
		{"Makefile", strings.Repeat("#", maxFileBytes+1), "too large", 0},
		{workflowFile, "jobs:\n  a:\n    steps: 3", "not valid YAML", 3},
		{workflowFile, "jobs: {a: {steps: [" + strings.Repeat("{run: x},", maxWorkflowLines+1) + "]}}", "lines of steps", 0},
	} {
		s := survey(t, testkit.Tree(t, files{test.file: test.text, "Cargo.toml": "[package]"}))
		if len(s.Problems) != 1 || s.Problems[0].File != test.file || s.Problems[0].Line != test.line || !strings.Contains(s.Problems[0].Message, test.message) {
			t.Errorf("%s %.20q gives %v", test.file, test.text, s.Problems)
		}
		if got, want := len(s.Commands[0].Problems) == 1, path.Dir(test.file) == "."; got != want {
			t.Errorf("%s: the component's other commands have the problems %v", test.file, s.Commands[0].Problems)
		}
	}
}

func TestAManifestOutsideTheRepositoryIsNotRead(t *testing.T) {
	dir := testkit.Tree(t, files{"outside.mk": "test:\n\tx", "repo/shared.mk": "lint:\n\tx"})
	testkit.Link(t, dir, "repo/a/Makefile", "../../outside.mk")
	testkit.Link(t, dir, "repo/b/Makefile", "../shared.mk")
	s := survey(t, path.Join(dir, "repo"))
	if len(s.Commands) != 1 || s.Commands[0].Component != "b" || len(s.Problems) != 1 || s.Problems[0].File != "a/Makefile" {
		t.Errorf("commands %v, problems %v", s.Commands, s.Problems)
	}
}

func sampleFiles() files {
	return files{
		"package.json":   "{\n\"scripts\": {\n\"test\": \"make lint\"\n}\n}\n",
		"Makefile":       "A = b\nlint:\n\t$(A) \\\n\t c\n",
		"go.mod":         "// m\nmodule m\n",
		"Cargo.toml":     "\n[package]\nname = 'c'\n",
		"pyproject.toml": "[project]\nname = 'p'\n[tool.poe.tasks]\ntest = 'a'\n",
		workflowFile:     "jobs:\n  a:\n    steps:\n      - run: |\n          npm ci\n          npm test\n",
	}
}

func TestFilesReadTheSameHoweverTheyWereSaved(t *testing.T) {
	want := survey(t, testkit.Tree(t, sampleFiles())).Commands
	for name, save := range map[string]func(string) string{
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			encoded := []byte{0xff, 0xfe}
			for _, unit := range utf16.Encode([]rune(text)) {
				encoded = append(encoded, byte(unit), byte(unit>>8))
			}
			return string(encoded)
		},
	} {
		tree := sampleFiles()
		for file, text := range tree {
			tree[file] = save(text)
		}
		if got := survey(t, testkit.Tree(t, tree)).Commands; !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives other commands: %v", name, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for file, text := range sampleFiles() {
		f.Add(file, text)
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		if sampleFiles()[file] == "" {
			t.Skip("not a manifest")
		}
		for _, command := range survey(t, testkit.Tree(t, files{file: text})).Commands {
			if len(command.Evidence) == 0 || command.Evidence[0].Line < 1 {
				t.Errorf("%v has the evidence %v", command, command.Evidence)
			}
		}
	})
}
