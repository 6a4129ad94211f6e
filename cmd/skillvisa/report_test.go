package main

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillvisa/skillvisa/internal/base/signkey"
)

func init() { scriptCommands["newkey"] = newAuditKey }

// newkey PREFIX writes PREFIX.key and PREFIX.pub.
func newAuditKey(ts *testscript.TestScript, _ bool, args []string) {
	prefix := ts.MkAbs(args[0])
	private, public, err := signkey.Generate("P-256", nil)
	ts.Check(err)
	ts.Check(os.MkdirAll(filepath.Dir(prefix), 0o755))
	ts.Check(os.WriteFile(prefix+".key", private, 0o600))
	ts.Check(os.WriteFile(prefix+".pub", public, 0o644))
}
