package policies_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/engine"
)

func builtin(t *testing.T) *engine.Program {
	t.Helper()
	c, err := config.Load(config.Options{Dir: t.TempDir(), Alone: true})
	if err != nil {
		t.Fatal(err)
	}
	program, err := engine.Load(c)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// TestRego also type-checks the built-in rules against the input's schema, which the binary skips at start-up.
func TestRego(t *testing.T) {
	tests := map[string]string{}
	err := fs.WalkDir(os.DirFS("."), ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, "_test.rego") {
			var text []byte
			text, err = os.ReadFile(path)
			tests[path] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	run, err := builtin(t).TestBuiltin(t.Context(), tests)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range run.Tests {
		if test.Status != "pass" {
			t.Errorf("%s: %s: %s %s\n%s", test.Location, test.Name, test.Status, test.Error, test.Output)
		}
	}
	for _, line := range run.Uncovered {
		t.Errorf("%s: no test reaches this line", line)
	}
}

func TestEveryRuleIsDescribed(t *testing.T) {
	for _, rule := range builtin(t).Rules {
		if rule.Title == "" || rule.Description == "" || rule.Remedy == "" || len(rule.Controls) == 0 {
			t.Errorf("%s needs a title, a description, a remedy and controls in its METADATA", rule.ID)
		}
	}
}
