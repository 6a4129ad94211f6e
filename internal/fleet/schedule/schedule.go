// Package schedule has the system's own scheduler run sync: systemd, launchd or the Task Scheduler.
package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// Schedule says what runs, for whom and how often.
type Schedule struct {
	Where workdir.Place
	// OS is a value of GOOS.
	OS string
	// Managed is for every user, and adds a system job that pulls the organisation's bundle.
	Managed bool
	Every   time.Duration
	Binary  string
	// Flags and Env are for the users' job. Env holds NAME=VALUE.
	Flags, Env []string
}

// Plan is what installing a schedule takes.
type Plan struct {
	Files []File `json:"files"`
	// Start has the scheduler take up the files, and Stop has it let go of them.
	Start [][]string `json:"start"`
	Stop  [][]string `json:"stop"`
	// FilesSuffice is true if the scheduler finds the files by itself at the next login or boot.
	FilesSuffice bool `json:"-"`
}

// File has content, or is a link.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
	Link    string `json:"link,omitempty"`
	// UTF16 says that the content is saved in that encoding.
	UTF16 bool `json:"-"`
}

// job is one scheduled command.
type job struct {
	name, description string
	argv, env         []string
	// system is true for the job that runs as the administrator.
	system bool
}

// jitter is the most by which a run is put off, so that a fleet's machines do not all call at once.
func (s Schedule) jitter() time.Duration { return (s.Every / 4).Truncate(time.Second) }

// Plan works out the files and commands, and changes nothing.
func (s Schedule) Plan() (*Plan, error) {
	if s.Every < 5*time.Minute || s.Every > 24*time.Hour {
		return nil, errors.New("--every must be between 5m and 24h")
	}
	if !s.Managed && s.Where.Home == "" {
		return nil, errors.New("there is no home folder to keep the job in; set HOME")
	}
	if words := slices.Concat([]string{s.Binary}, s.Flags, s.Env); strings.ContainsFunc(strings.Join(words, ""), unicode.IsControl) {
		return nil, errors.New("a path or variable for the job has a control character, which a scheduler cannot hold; rename or unset it")
	}
	jobs := []job{{"skillvisa-sync", "Pull skill policy, enforce it and report", append([]string{s.Binary, "sync"}, s.Flags...), s.Env, false}}
	if s.Managed {
		jobs = append(jobs, job{"skillvisa-pull", "Pull the organisation's skill policy", []string{s.Binary, "sync", "--org"}, nil, true})
	}
	add := map[string]func(*Plan, job){"linux": s.addSystemd, "darwin": s.addLaunchd, "windows": s.addTask}[s.OS]
	if add == nil {
		return nil, fmt.Errorf("no scheduler is known for %s; have cron run skillvisa sync --jitter 15m", s.OS)
	}
	plan := &Plan{FilesSuffice: s.OS != "windows"}
	for _, j := range jobs {
		add(plan, j)
	}
	return plan, nil
}

// Write puts the files in place.
func (p *Plan) Write() error {
	for _, file := range p.Files {
		if file.Link == "" {
			if err := atomicfile.Save(file.Path, file.bytes(), 0o644); err != nil {
				return err
			}
			continue
		}
		if _, err := os.Lstat(file.Path); err == nil {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(file.Path), 0o755), os.Symlink(file.Link, file.Path)); err != nil {
			return fmt.Errorf("cannot make %s: %w", file.Path, safefs.Cause(err))
		}
	}
	return nil
}

// Installed reports whether any of the files is there.
func (p *Plan) Installed() bool {
	return slices.ContainsFunc(p.Files, func(file File) bool {
		_, err := os.Lstat(file.Path)
		return err == nil
	})
}

// Remove deletes the files.
func (p *Plan) Remove() error {
	for _, file := range slices.Backward(p.Files) {
		if err := os.Remove(file.Path); err != nil && !safefs.IsAbsent(err) {
			return fmt.Errorf("cannot remove %s: %w", file.Path, safefs.Cause(err))
		}
	}
	return nil
}

// Run runs each of a plan's commands, and returns the first failure.
func Run(ctx context.Context, commands [][]string) (first error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, argv := range commands {
		if output, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil && first == nil {
			first = fmt.Errorf("%s failed: %s", strings.Join(argv, " "), cmp.Or(strings.TrimSpace(string(output)), err.Error()))
		}
	}
	return first
}
