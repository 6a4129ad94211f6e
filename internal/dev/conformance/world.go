package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tailscale/hujson"
)

// The two values of {x}.
const (
	good = "good"
	bad  = "bad"
)

// patience bounds one command or one wait, on a busy machine.
const patience = 2 * time.Minute

// A World is the machine of one row. It must be made inside the row's namespaces.
type World struct {
	T   *testing.T
	Env []string // of every command

	harness            *Harness
	top, home, project string
	places             *strings.Replacer
	model              model
}

func newWorld(t *testing.T, h *Harness, top, installed, binary string) *World {
	w := &World{T: t, harness: h, top: top, home: filepath.Join(top, "home"), project: filepath.Join(top, "project")}
	server := httptest.NewServer(&w.model)
	t.Cleanup(server.Close)
	// The marks are in the project, since a harness's sandbox lets commands write there.
	w.places = strings.NewReplacer("{project}", w.project, "{home}", w.home, "{marks}", w.Path("marks"),
		"{skillvisa}", binary, "{model}", server.URL, "{installed}", installed)
	for _, dir := range []string{"~/", "marks", "../tmp"} {
		w.must(os.MkdirAll(w.Path(dir), 0o755))
	}
	w.Env = w.expandAll(good, append([]string{
		"HOME={home}", "TMPDIR=" + w.Path("../tmp"), "LANG=C.UTF-8", "TERM=xterm-256color", "SHELL=/bin/bash", "DO_NOT_TRACK=1",
		"PATH=" + filepath.Dir(binary) + ":{installed}/npm/node_modules/.bin:{installed}/env/bin:/usr/bin:/bin:/usr/sbin",
		"NODE_COMPILE_CACHE={installed}/node-cache",
	}, h.Env...))
	// A managed hook finds the user's layer through the account.
	w.Write(map[string]string{"/etc/passwd": "root:x:0:0::{home}:/bin/bash\n", "/etc/group": "root:x:0:\n", "/etc/hosts": "127.0.0.1 localhost\n"})
	w.Write(h.Files)
	w.Run("git", "init", "--quiet", "--initial-branch=main")
	return w
}

func (w *World) must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

func (w *World) expand(x, text string) string {
	return w.places.Replace(strings.ReplaceAll(text, "{x}", x))
}

func (w *World) expandAll(x string, texts []string) (expanded []string) {
	for _, text := range texts {
		expanded = append(expanded, w.expand(x, text))
	}
	return expanded
}

// cases returns the values of {x} for which something with these texts is done.
func cases(texts ...string) []string {
	if strings.Contains(strings.Join(texts, " "), "{x}") {
		return []string{bad, good}
	}
	return []string{good}
}

// Path makes a row's path absolute.
func (w *World) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(w.home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.project, name)
}

// Write writes files, for both cases if they have {x}. A .json file is merged into one that exists.
func (w *World) Write(files map[string]string) {
	w.T.Helper()
	for name, text := range files {
		for _, x := range cases(name, text) {
			file, data := w.Path(w.expand(x, name)), []byte(w.expand(x, text))
			if old, err := os.ReadFile(file); err == nil && filepath.Ext(file) == ".json" {
				data = []byte(encode(merge(w.decode(old), w.decode(data))))
			}
			w.must(os.MkdirAll(filepath.Dir(file), 0o755))
			w.must(os.WriteFile(file, data, 0o644))
		}
	}
}

func (w *World) decode(data []byte) (value any) {
	data, err := hujson.Standardize(data)
	w.must(err)
	w.must(json.Unmarshal(data, &value))
	return value
}

// merge joins objects key by key. Any other value replaces the old one.
func merge(old, added any) any {
	into, wasObject := old.(Object)
	from, isObject := added.(Object)
	if !wasObject || !isObject {
		return added
	}
	for key, value := range from {
		into[key] = merge(into[key], value)
	}
	return into
}

// Run runs a command in the project, for both cases if it has {x}, and returns its standard output. It must succeed.
func (w *World) Run(command ...string) (output string) {
	w.T.Helper()
	for _, x := range cases(command...) {
		// Installers ask for consent.
		stdout, stderr, err := w.start(w.expandAll(x, command), "y\n")
		if err != nil {
			w.T.Fatalf("%q: %v\n%s%s", command, err, stdout, stderr)
		}
		output += stdout
	}
	return output
}

func (w *World) start(command []string, input string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(w.T.Context(), patience)
	defer cancel()
	// env looks the command up in the world's PATH, not in ours.
	cmd := exec.CommandContext(ctx, "/usr/bin/env", command...)
	var out, errs bytes.Buffer
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.project, slices.Clone(w.Env), 5*time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &errs
	err = cmd.Run()
	if ctx.Err() != nil {
		w.T.Fatalf("%q did not end within %v:\n%s%s", command, patience, &out, &errs)
	}
	return out.String(), errs.String(), err
}
