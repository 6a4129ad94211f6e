package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
	"github.com/skillvisa/skillvisa/internal/enforce/launch"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
)

type runFlags struct {
	added                   facts.Access
	allowUnenforced, dryRun bool
	input, level            string
	recordFile              string
	preset, agentProject    string
	addedDirs, pluginDirs   []string
	timeout                 timeLimit
}

func (f *runFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.added.Read, "allow-read", nil, "let it read a `SCOPE`: project (the working folder), or a path")
	flags.StringSliceVar(&f.added.Write, "allow-write", nil, "let it write a `SCOPE`: project, skill (a private copy), or a path")
	flags.StringSliceVar(&f.added.Net, "allow-net", nil, "let it reach `HOSTS`, each as HOST or HOST:PORT; yes for any")
	flags.StringSliceVar(&f.added.Exec, "allow-exec", nil, "let it start `PROGRAMS`, by name; yes for any")
	flags.StringSliceVar(&f.added.Env, "allow-env", nil, "pass it the `VARIABLES` with these names")
	flags.StringVar(&f.preset, "preset", "", "add the access of the preset `NAME`: workspace is the project and any program")
	flags.StringVar(&f.agentProject, "for-agent", "", "take what follows -- for an agent's own command, given in the project `DIR`; the hooks write this")
	flags.StringArrayVar(&f.addedDirs, "add-dir", nil, "see skills as --harness does when it is given this flag with `DIR` (repeats)")
	flags.StringArrayVar(&f.pluginDirs, "plugin-dir", nil, "see the plugin in `DIR` as --harness does when it is given this flag (repeats)")
	flags.BoolVar(&f.allowUnenforced, "allow-unenforced", false, "run even where this machine cannot enforce the limits")
	flags.StringVar(&f.level, "sandbox", "", "try only this `LEVEL`, not the strongest that works: full, basic, or none with --allow-unenforced")
	flags.StringVar(&f.input, "input", "", "call a Skillware skill with the parameters in `JSON`; - reads them from standard input")
	flags.Var(&f.timeout, "timeout", "end the script and all that it started after a `DURATION`, such as 30s or 5m")
	flags.StringVar(&f.recordFile, "record", "", "write the decision, limits, exit status and output to `FILE` as JSON")
	flags.BoolVar(&f.dryRun, "dry-run", false, "set the sandbox up and show the plan, but start nothing")
}

// check validates the flags, and spells the access as a manifest's is spelt.
func (f *runFlags) check(where workdir.Place) error {
	if f.preset != "" && f.preset != facts.PresetWorkspace {
		return fmt.Errorf("--preset %s is not a preset; choose %s", f.preset, facts.PresetWorkspace)
	}
	if !slices.Contains([]string{"", sandbox.Full, sandbox.Basic, sandbox.None}, f.level) {
		return fmt.Errorf("--sandbox %s is not a level; choose full, basic or none", f.level)
	}
	for capability, words := range map[string][]string{
		"read": f.added.Read, "write": f.added.Write, "net": f.added.Net, "exec": f.added.Exec, "env": f.added.Env,
	} {
		for i, word := range words {
			value, want := manifest.OperatorValue(capability, strings.TrimSpace(word))
			if value == "" {
				return fmt.Errorf("--allow-%s %s grants nothing; write %s", capability, withoutValue(word), want)
			}
			if words[i] = value; manifest.IsPath(value) {
				words[i] = workdir.Real(where.Abs(value))
			}
		}
	}
	f.added = f.added.Union()
	return nil
}

// withoutValue is for echoing a mistaken NAME=VALUE, whose value may be a secret.
func withoutValue(word string) string {
	if name, _, hasValue := strings.Cut(word, "="); hasValue {
		return name + "=..."
	}
	return word
}

// pinFiles notes where some files would be written. The check that it returns fails if a confined program
// has since put a link in the way, through which skillvisa would write outside the sandbox.
func pinFiles(place func(file string) string, files ...string) (check func() error) {
	destination := func(file string) string {
		if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
			return workdir.Real(file) + " " + info.Mode().Type().String()
		}
		return place(file)
	}
	before := map[string]string{}
	for _, file := range files {
		before[file] = destination(file)
	}
	return func() error {
		for _, file := range files {
			if destination(file) != before[file] {
				return fmt.Errorf("cannot write %s: it or its folder was replaced during the run", file)
			}
		}
		return nil
	}
}

// replacedAt is the place of a file that is written without following a link at its end.
func replacedAt(file string) string { return workdir.Real(filepath.Dir(file)) }

// followedTo is the place of a file that is written through the user's links. It is empty at a planted one.
func followedTo(file string) string {
	target, _ := atomicfile.Follow(file)
	return target
}

// openRecord makes sure, before anything runs, that the record can be saved.
func (r *run) openRecord() (save func(*launch.Record) error, err error) {
	if r.recordFile == "" {
		return func(*launch.Record) error { return nil }, nil
	}
	// A link at the end is replaced, since the script of an earlier run may have made it.
	path := r.where.Abs(r.recordFile)
	unmoved := pinFiles(replacedAt, path)
	cannotSave := func(err error) error {
		return fmt.Errorf("cannot write the record %s: %w", r.recordFile, safefs.Cause(err))
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() || r.recordFile == "-" {
		return nil, cannotSave(errors.New("it is not a regular file"))
	}
	if _, err := atomicfile.Follow(filepath.Join(filepath.Dir(path), atomicfile.TempPrefix), r.where.Project); err != nil {
		return nil, cannotSave(errors.Unwrap(err))
	}
	errWritable := errors.New("only a trial")
	if err := atomicfile.Stream(path, 0o600, func(io.Writer) error { return errWritable }); !errors.Is(err, errWritable) {
		return nil, cannotSave(err)
	}
	return func(record *launch.Record) error {
		if err := unmoved(); err != nil {
			return err
		}
		// A file that is replaced passes its mode on, and the script may have made this one.
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			if err := os.Chmod(path, 0o600); err != nil {
				return cannotSave(err)
			}
		}
		if err := atomicfile.Stream(path, 0o600, func(w io.Writer) error { return writeJSON(w, record) }); err != nil {
			return cannotSave(err)
		}
		return nil
	}, nil
}

// timeLimit is a duration that may also be given as a bare number of seconds.
type timeLimit time.Duration

func (t *timeLimit) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit < 0 {
		return errors.New("write a duration such as 30s or 5m")
	}
	*t = timeLimit(limit)
	return nil
}

func (t *timeLimit) String() string {
	if *t == 0 {
		return ""
	}
	return time.Duration(*t).String()
}

func (*timeLimit) Type() string { return "duration" }
