package repo

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
	"github.com/skillvisa/skillvisa/policy/decision"
)

type files = map[string]string

const goMod = "module example.com/m\n"

// denyDrift stands in for policy, whose own rules are tested in Rego and through the command line.
func denyDrift(_ context.Context, input decision.Input) (decision.Decision, error) {
	return decision.Decision{Allow: input.Command.Lock.Status != "drifted"}, nil
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func open(t testing.TB, root string) *Repository {
	t.Helper()
	return must(Open(root, root))(t)
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	root := testkit.Tree(t, nil)
	if err := os.CopyFS(root, os.DirFS(filepath.Join("..", "..", "fixtures", "repos", name))); err != nil {
		t.Fatal(err)
	}
	return root
}

func locked(t testing.TB, root string) string {
	t.Helper()
	if err := open(t, root).Init(); err != nil {
		t.Fatal(err)
	}
	return root
}

// answer is the chosen command, after its folder unless that is the root, or else the status.
func answer(t testing.TB, r *Repository, query Query) string {
	t.Helper()
	resolution := must(r.Choose(query))(t)
	if resolution.Status != Resolved {
		return resolution.Status
	}
	text := resolution.entry.String()
	if resolution.Command.WorkingDirectory != "." {
		text = resolution.Command.WorkingDirectory + ": " + text
	}
	if resolution.Command.Environment == discover.CI {
		text += " (ci)"
	}
	return text
}
