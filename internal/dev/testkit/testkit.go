// Package testkit holds what the tests of several packages share.
package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// Vectors returns a path in the outside test data, or skips the test if there is none.
func Vectors(t testing.TB, elem ...string) string {
	t.Helper()
	dir := os.Getenv("SKILLVISA_VECTORS")
	if dir == "" {
		t.Skip("set SKILLVISA_VECTORS to the folder of outside test vectors")
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}

// Tree makes a temporary folder that holds files, and returns its real path.
func Tree(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	Write(t, dir, files)
	return dir
}

// Write puts files, named by slash-separated paths, under dir.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := os.WriteFile(prepare(t, dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Link makes a symbolic link under dir, or skips the test where links cannot be made.
func Link(t testing.TB, dir, name, target string) {
	t.Helper()
	if err := os.Symlink(filepath.FromSlash(target), prepare(t, dir, name)); err != nil {
		t.Skipf("cannot make links here: %v", err)
	}
}

func prepare(t testing.TB, dir, name string) string {
	t.Helper()
	path := filepath.Join(dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}
