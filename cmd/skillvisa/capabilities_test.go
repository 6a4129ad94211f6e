package main

import (
	"os"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["tags"] = spellInTags }

// spellInTags is "tags VAR TEXT", which sets VAR to TEXT in invisible tag characters.
func spellInTags(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.Map(func(r rune) rune { return 0xE0000 + r }, args[1]))
}

func init() { scriptCommands["escapes"] = expandEscapes }

// expandEscapes is "escapes FILE", which turns a line with Go's escapes into the bytes that they stand for.
func expandEscapes(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + strings.TrimSpace(ts.ReadFile(args[0])) + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}
