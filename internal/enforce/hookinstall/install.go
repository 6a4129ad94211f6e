// Package hookinstall puts skillvisa's hook into each harness's settings, takes it out again,
// and checks that an installed one works.
package hookinstall

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/enforce/settingsfile"
)

// Change is the replacement of one file's content. Nil content stands for no file.
type Change struct {
	Path          string
	Before, After []byte
	perm          fs.FileMode
}

// Plan is what an installation or removal will do. It has no changes if nothing needs doing.
type Plan struct {
	// Target is the settings file or site-packages folder.
	Target  string
	Changes []Change
	// Notes are what the user must know once it is done.
	Notes []string
}

// Target says whose hook is meant, and in which settings.
type Target struct {
	Where   workdir.Place
	Harness *harness.Harness
	Scope   hookspec.Scope
	// Environment is the Python environment for a guard, or empty for the active one.
	Environment string
}

// Install plans to put the command into the harness's settings, in place of any earlier one.
func (t Target) Install(command Command) (*Plan, error) {
	install := t.installInSettings
	if t.Harness.Python {
		install = t.installGuard
	}
	plan, err := install(command)
	if err != nil {
		return nil, err
	}
	if t.Scope == hookspec.Project {
		plan.Notes = append(plan.Notes, "The hook names this machine's paths. If you commit it, it blocks skills for everyone who lacks them.")
	}
	if strings.Contains(command.Binary, "go-build") {
		plan.Notes = append(plan.Notes, "This binary is a temporary one from go run. Use go install, and install the hook again.")
	}
	for _, warning := range t.switchedOff() {
		plan.Notes = append(plan.Notes, "The hook is "+warning+".")
	}
	return plan, nil
}

func (t Target) installInSettings(command Command) (*Plan, error) {
	file, err := t.open()
	if err != nil {
		return nil, err
	}
	if t.Scope == hookspec.Project {
		// The project's link could lead to any other of its JSON files.
		if _, err := atomicfile.Follow(file.Files(t.Where)[t.Scope][0], t.Where.Project); err != nil {
			return nil, err
		}
	}
	plan := &Plan{Target: file.Path}
	if t.Scope != hookspec.Managed && file.Note != "" {
		plan.Notes = []string{file.Note}
	}
	if file.complete(file.entries(file.document, command), command) {
		return plan, nil
	}
	file.remove(file.document, command)
	if err := file.add(file.document, command); err != nil {
		return nil, leftAlone(fmt.Errorf("%s: %w", file.Path, err))
	}
	file.After = file.document.Root.Pack()
	plan.Changes = []Change{file.Change}
	return plan, nil
}

// Uninstall plans to take the command's hook out, wherever its binary was.
func (t Target) Uninstall(command Command) (*Plan, error) {
	if t.Harness.Python {
		return t.uninstallGuard()
	}
	file, err := t.open()
	if err != nil {
		return nil, err
	}
	plan := &Plan{Target: file.Path}
	if len(file.entries(file.document, command)) == 0 {
		return plan, nil
	}
	file.remove(file.document, command)
	if filepath.Base(file.Path) != hookspec.OwnFile || !isBare(file.document) {
		file.After = file.document.Root.Pack()
	}
	plan.Changes = []Change{file.Change}
	return plan, nil
}

type settingsFile struct {
	layout
	Change
	document *settingsfile.Document
}

func (t Target) open() (_ *settingsFile, err error) {
	layout := layout{t.Harness.Hook}
	named := layout.Files(t.Where)[t.Scope][0]
	switch {
	case named == "" && t.Scope == hookspec.Project:
		return nil, errors.New("there is no project here; run this inside one, or leave out --project")
	case named == "":
		return nil, errors.New("the home folder is not known; set HOME")
	}
	// People link their settings into a repository of dot files, and expect the link to stay.
	file := &settingsFile{layout: layout, Change: Change{Path: workdir.Real(named), perm: 0o644}}
	if t.Scope == hookspec.Project && !workdir.Within(file.Path, t.Where.Project) {
		return nil, fmt.Errorf("%s leads out of the project, to %s; remove the link, or leave out --project", named, file.Path)
	}
	if t.Scope == hookspec.User {
		file.perm = 0o600
	}
	if info, err := os.Lstat(file.Path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return nil, leftAlone(fmt.Errorf("%s is a link to nothing", named))
	}
	if file.Before, err = settingsfile.Read(file.Path); err != nil {
		return nil, err
	}
	if file.document, err = settingsfile.Parse(file.Path, file.Before, layout.Comments); err != nil {
		return nil, leftAlone(err)
	}
	return file, nil
}

func leftAlone(err error) error {
	return fmt.Errorf("%w; nothing was changed: repair the file and try again", err)
}

// Apply makes the changes in order. It stops at a file that another program wrote since the plan was made.
func (p *Plan) Apply() error {
	for _, change := range p.Changes {
		if err := settingsfile.Replace(change.Path, change.Before, change.After, change.perm); err != nil {
			return err
		}
	}
	return nil
}
