// Package sandbox confines one program, and all that it starts, to the files,
// hosts and programs that a Spec names. It needs neither root nor another program.
//
// Prepare does the whole set-up and stops short of starting the program, so that
// policy and the banner can speak of what was applied and not of what was hoped for.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/programs"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/proxy"
)

// Levels of confinement, strongest first.
const (
	// Full is namespaces, Landlock and seccomp.
	Full = "full"
	// Basic is Landlock and seccomp.
	Basic = "basic"
	// None limits only the environment.
	None = "none"
)

// Any lifts the limit of the list, Spec.Net or Spec.Exec, that holds it.
const Any = "*"

// Spec is a program and all that it may reach. Paths are absolute.
type Spec struct {
	Program string
	// Own is true if Program came with the subject, and false if it is installed on the machine.
	Own  bool
	Args []string
	// Env holds NAME=value pairs, to which the sandbox adds its own.
	Env []string
	// Dir is where the program starts. Empty means an empty private folder.
	Dir string
	// Scratch is a folder for the program's home, temporary files and default Dir. Prepare makes it.
	Scratch string

	// Read and Write are the program's folders, and Load the native libraries that it may map from them.
	Read, Write, Load []string
	// Links are symbolic links to keep in view. They grant nothing.
	Links []string
	// Aliases are links to make at the full level, each from a path that would otherwise be missing there.
	Aliases map[string]string
	// Temp, if set, is the folder that appears as /tmp at the full level, so that what is left there can be read afterwards.
	Temp string
	// Project is a further writable folder, inside which each of Protect stays as it is, present or missing.
	// In the folders of Write, those that are present do.
	Project string
	Protect []string

	// Net lists hosts, and Exec names programs that Finder looks for.
	Net, Exec []string
	Finder    programs.Finder
	// Scripts are the subject's own files that may be started if Exec lists them, or lists their interpreter.
	Scripts []string
	// Refused hears of each destination that was turned down. It may be nil.
	Refused func(proxy.Refusal)

	// Level, if set, is the only level to try before None.
	Level string
	// Early, if set, saves the time that the stages take to start.
	Early *Early

	probing bool
	// Tests use these to imitate an older kernel and to resolve names of their own.
	maxABI int
	lookup proxy.Lookup
}

// Applied describes the confinement that is in place.
type Applied struct {
	Level string `json:"level"`
	// Landlock is the version of that interface in use, or 0.
	Landlock int `json:"landlock"`
	// Fallbacks says why each stronger level could not be set up.
	Fallbacks []string `json:"fallbacks"`
	Gaps      []Gap    `json:"gaps"`
	// Programs are those that a list of programs lets start, and Missing the listed ones that are not installed.
	Programs []string `json:"programs"`
	Missing  []string `json:"missing_programs"`
}

// Box is a program that is ready to start.
type Box struct {
	Applied Applied
	runner
}

type runner interface {
	// Run starts the program, once, and sees it and its descendants to their end. An error means that it did not start.
	Run(context.Context, process.Options) (process.Result, error)
	// Close releases the box, whether or not it ran.
	Close()
}

// job is a Spec with its names resolved.
type job struct {
	Spec
	needs   *programs.Needs
	rules   proxy.Rules
	missing []string
}

// Prepare sets up the strongest level that works here, which may be None. An error is a fault of the Spec.
func Prepare(spec Spec) (*Box, error) {
	j, err := newJob(spec)
	if err != nil {
		return nil, err
	}
	fallbacks := []string{}
	for _, level := range []string{Full, Basic} {
		if spec.Level != "" && spec.Level != level {
			continue
		}
		box, err := j.confine(level)
		if err == nil {
			box.Applied.Fallbacks = fallbacks
			return box, nil
		}
		if errors.Is(err, errUnsupported) {
			fallbacks = append(fallbacks, err.Error())
			break
		}
		// What a skill or a project holds must not be able to talk a capable machine down to a weaker level.
		if _, atPath := errors.AsType[pathFault](err); atPath && !spec.probing && Probe(level).Level == level {
			return nil, fmt.Errorf("cannot set up the %s sandbox for this run: %w", level, err)
		}
		fallbacks = append(fallbacks, fmt.Sprintf("no %s level: %v", level, err))
	}
	if spec.Level == None {
		fallbacks = append(fallbacks, "no confinement was asked for")
	}
	box := Unconfined(process.Command{Path: j.Program, Args: j.Args, Dir: j.Dir, Env: j.environment(None)})
	box.Applied.Fallbacks = fallbacks
	return box, nil
}

var errUnsupported = errors.New("confinement needs Linux on x86-64 or arm64")

// pathFault is a failure to set up one of a job's paths.
type pathFault string

func (f pathFault) Error() string { return string(f) }

// Unconfined makes a box that applies nothing.
func Unconfined(command process.Command) *Box {
	return &Box{
		Applied: Applied{Level: None, Fallbacks: []string{}, Gaps: unconfinedGaps(), Programs: []string{}, Missing: []string{}},
		runner:  unconfined(command),
	}
}

type unconfined process.Command

func (u unconfined) Run(ctx context.Context, options process.Options) (process.Result, error) {
	return process.Run(ctx, process.Command(u), options)
}

func (unconfined) Close() {}

func newJob(spec Spec) (*job, error) {
	j := &job{Spec: spec, needs: programs.NewNeeds(spec.Finder), missing: []string{}}
	if slices.ContainsFunc(slices.Concat(spec.Args, spec.Env), func(text string) bool { return strings.Contains(text, "\x00") }) {
		return nil, errors.New("an argument or variable holds a NUL byte")
	}
	var err error
	if j.rules, err = proxy.ParseRules(withoutAny(spec.Net)); err != nil {
		return nil, err
	}
	if err := j.findPrograms(); err != nil {
		return nil, err
	}
	if err := j.checkProject(); err != nil {
		return nil, err
	}
	if j.Refused == nil {
		j.Refused = func(proxy.Refusal) {}
	}
	if j.Dir == "" {
		j.Dir = j.scratch(ScratchWork)
	}
	for _, name := range []string{ScratchHome, ScratchTemp, ScratchWork} {
		if err := os.MkdirAll(j.scratch(name), 0o700); err != nil {
			return nil, err
		}
	}
	return j, nil
}

func (j *job) findPrograms() error {
	if j.Own {
		j.needs.AddOwn(j.Program)
	} else {
		j.needs.Add(j.Program)
	}
	for _, name := range withoutAny(j.Exec) {
		switch path, err := j.Finder.Find(name); {
		case j.needs.AddScriptsNamed(name, j.Scripts):
		case errors.Is(err, programs.ErrNotFound):
			j.missing = append(j.missing, name)
		case err != nil:
			return err
		default:
			j.needs.Add(path)
		}
	}
	if j.anyProgram() {
		j.needs.AddAll()
	} else if len(j.Exec) > 0 {
		j.needs.AddScripts(j.Scripts)
	}
	return nil
}

func (j *job) checkProject() error {
	for _, path := range j.Protect {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && workdir.Within(j.Project, resolved) {
			return fmt.Errorf("the working folder is inside %s, which scripts may not change; run from another folder", path)
		}
	}
	return nil
}

// The folders in Spec.Scratch.
const (
	ScratchHome = "home"
	ScratchTemp = "tmp"
	ScratchWork = "work"
)

func (j *job) scratch(name string) string { return filepath.Join(j.Scratch, name) }

func (j *job) anyProgram() bool { return slices.Contains(j.Exec, Any) }

func (j *job) anyHost() bool { return slices.Contains(j.Net, Any) }

// writes reports whether the program has a writable folder other than its scratch space.
func (j *job) writes() bool { return j.Project != "" || len(j.Write) > 0 }

func withoutAny(list []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return item == Any })
}
