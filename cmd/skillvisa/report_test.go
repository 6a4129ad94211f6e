package main

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillvisa/skillvisa/internal/base/signkey"
)

func init() {
	scriptCommands["newkey"] = newAuditKey
	// today NAME sets a variable to the day in UTC.
	scriptCommands["today"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], time.Now().UTC().Format(time.DateOnly))
	}
	// swap FILE OLD NEW edits a file.
	scriptCommands["swap"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(ts.ReadFile(args[0]), args[1], args[2])), 0o644))
	}
}

// newkey PREFIX writes PREFIX.key and PREFIX.pub.
func newAuditKey(ts *testscript.TestScript, _ bool, args []string) {
	prefix := ts.MkAbs(args[0])
	private, public, err := signkey.Generate("P-256", nil)
	ts.Check(err)
	ts.Check(os.MkdirAll(filepath.Dir(prefix), 0o755))
	ts.Check(os.WriteFile(prefix+".key", private, 0o600))
	ts.Check(os.WriteFile(prefix+".pub", public, 0o644))
}
