package conformance

import (
	_ "embed"
	"strings"
)

// packages pins the harnesses. .ci/run installs from the same file.
//
//go:embed packages.txt
var packages string

// apiKey is a placeholder, since no harness starts without a key.
const apiKey = "placeholder-for-the-stand-in"

// A Harness says how to start one agent against the stand-in, whose address is {model}.
type Harness struct {
	Name     string // its command, and skillvisa's name for it
	Title    string
	Package  string
	Env      []string
	Files    map[string]string
	Headless []string   // the arguments that come before a prompt
	Flags    []string   // for every run
	Ready    string     // a pattern for the screen on which the user can type
	Install  [][]string // installs the plugins of PluginFiles
	Rows     []Row
}

// Harnesses lists them in the manual's order.
var Harnesses = []*Harness{&claude, &codex, &gemini, &copilot, &opencode}

// Version is the pinned release.
func (h *Harness) Version() string {
	for _, pin := range strings.Fields(packages) {
		if version, ok := strings.CutPrefix(pin, h.Package+"@"); ok {
			return version
		}
	}
	return ""
}
