package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"skillvisa": func() {
		// Only this test binary lets the machine-wide folders be moved.
		workdir.SystemPrefix = os.Getenv("TEST_SYSTEM")
		main()
	}})
}

// scriptCommands are what scripts can use besides testscript's own commands.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": matchJSON, "capture": capture, "expand": expand, "follow": follow}

// scriptConditions are what scripts can ask in brackets, besides testscript's own conditions.
var scriptConditions = map[string]func() bool{}

// TestScript runs each script in $WORK/app, with $WORK/home as the home folder and $WORK/system/etc for /etc.
func TestScript(t *testing.T) {
	source, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Cmds:                scriptCommands,
		Condition: func(name string) (bool, error) {
			if holds, ok := scriptConditions[name]; ok {
				return holds(), nil
			}
			return false, errors.New("unknown condition " + name)
		},
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Cd = filepath.Join(env.WorkDir, "app")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("TEST_SYSTEM", filepath.Join(env.WorkDir, "system"))
			env.Setenv("SOURCE", source)
			env.Setenv("FIXTURES", filepath.Join(source, "fixtures"))
			return errors.Join(testkit.Trust(home, env.WorkDir, source), os.MkdirAll(env.Cd, 0o755))
		},
	})
}

// exits CODE PROGRAM ARG... runs a program and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json FILE PATH REGEXP checks the whole of one value, such as results.0.skill.id. A last part of # counts a list.
func matchJSON(ts *testscript.TestScript, negated bool, args []string) {
	value := jsonAt(ts, args[0], args[1])
	if regexp.MustCompile(`^(?:`+args[2]+`)$`).MatchString(value) == negated {
		ts.Fatalf("%s is %s", args[1], value)
	}
}

// capture NAME FILE PATH sets a variable to one value.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], jsonAt(ts, args[1], args[2]))
}

// expand FILE... replaces the variables in files.
func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o644))
	}
}

func jsonAt(ts *testscript.TestScript, file, path string) string {
	var value any
	ts.Check(json.NewDecoder(strings.NewReader(ts.ReadFile(file))).Decode(&value))
	for part := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		list, isList := value.([]any)
		index, err := strconv.Atoi(part)
		var found bool
		switch value, found = object[part]; {
		case found:
		case isList && part == "#":
			value = len(list)
		case err == nil && index < len(list):
			value = list[index]
		default:
			ts.Fatalf("%s has no %q in %s", file, part, path)
		}
	}
	if text, ok := value.(string); ok {
		return text
	}
	encoded, err := json.Marshal(value)
	ts.Check(err)
	return string(encoded)
}
