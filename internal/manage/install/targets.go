package install

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// Targets are the flags that say where skills go.
type Targets struct {
	Machine *harness.Machine
	// Harness is empty for every harness that is detected.
	Harness string
	Project bool
	To      string
}

// rootsFor lists the folders that a skill is installed to.
func (t Targets) rootsFor(skill pack.Skill) ([]string, error) {
	if t.To != "" {
		// A cloned repository chooses where its links lead, also on the way to a folder that the user names.
		root := t.Machine.Abs(t.To)
		_, err := atomicfile.Follow(filepath.Join(root, lock.ReceiptFile), t.Machine.Project)
		return []string{root}, err
	}
	python, markdown := pack.IsSkillware(skill.Path), pack.IsAgentSkill(skill.Path)
	var names []string
	for _, h := range harness.All() {
		switch {
		case h.Name == t.Harness && (h.Python && !python || !h.Python && !markdown):
			return nil, fmt.Errorf("%s cannot load %s: Skillware needs a skill.py, and the others a SKILL.md; leave out --harness or name other skills", t.Harness, skill.ID)
		case h.Name == t.Harness, t.Harness == "" && h.Python == python && (python || t.Machine.Detected(h, t.Project)):
			names = append(names, h.Name)
		}
	}
	if len(names) == 0 {
		return nil, errors.New("no harness was detected; name one with --harness, or a folder with --to")
	}
	var roots []string
	for _, name := range names {
		root, err := t.root(name)
		if err != nil {
			return nil, err
		}
		roots = appendRoot(roots, root)
	}
	return roots, nil
}

// root is the user's root of a harness, unless the project's is asked for or is the only one.
func (t Targets) root(name string) (string, error) {
	if root := t.Machine.InstallRoot(name, false); root != "" && !t.Project {
		return root, nil
	}
	root := t.Machine.InstallRoot(name, true)
	switch {
	case root == "":
		return "", fmt.Errorf("there is no project here to hold the skills of %s; work in one, or name a folder with --to", name)
	case !t.Machine.InProject(workdir.Real(root)):
		// A cloned repository chooses where its links and its paths.project lead.
		return "", fmt.Errorf("the project's root for %s leads outside the project, to %s; if you mean that folder, name it with --to", name, workdir.Real(root))
	}
	return root, nil
}

func appendRoot(roots []string, root string) []string {
	if root == "" || slices.ContainsFunc(roots, func(known string) bool { return workdir.Real(known) == workdir.Real(root) }) {
		return roots
	}
	return append(roots, root)
}

// Copy is one installed skill.
type Copy struct{ Root, ID string }

// Path is the skill's folder.
func (c Copy) Path() string { return filepath.Join(c.Root, filepath.FromSlash(c.ID)) }

// Installed finds the copies that an id or a path names. For an id, copies with a receipt
// come before those without, and the user's before the project's.
func (t Targets) Installed(text string) ([]Copy, error) {
	id := filepath.ToSlash(filepath.Clean(text))
	var searched []Copy
	if !harness.IsPath(text) {
		for _, present := range []func(Copy) (bool, error){hasReceipt, hasFolder} {
			for _, roots := range t.searchOrder() {
				searched = nil
				for _, root := range roots {
					searched = append(searched, Copy{root, id})
				}
				if found, err := keep(searched, present); err != nil || len(found) > 0 {
					return found, err
				}
			}
		}
	}
	// A folder of that name beside the caller is more likely the skill's source than an install.
	found, err := at(t.Machine.Abs(text), harness.IsPath(text))
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%s is not installed; give its path, or the --to that it was installed with", text)
	}
	return found, err
}

func (t Targets) searchOrder() [][]string {
	if t.To != "" {
		return [][]string{{t.Machine.Abs(t.To)}}
	}
	var user, project []string
	for _, name := range harness.Names() {
		if t.Harness != "" && name != t.Harness {
			continue
		}
		if !t.Project {
			user = appendRoot(user, t.Machine.InstallRoot(name, false))
		}
		if root, err := (Targets{Machine: t.Machine, Project: true}).root(name); err == nil {
			project = appendRoot(project, root)
		}
	}
	return [][]string{user, project}
}

// at finds the receipt that records a path, or else, if unrecorded is set, takes any skill there.
func at(path string, unrecorded bool) ([]Copy, error) {
	var above []Copy
	for c := (Copy{filepath.Dir(path), filepath.Base(path)}); len(above) < pack.MaxIDDepth; {
		above = append(above, c)
		c = Copy{filepath.Dir(c.Root), filepath.Base(c.Root) + "/" + c.ID}
	}
	found, err := keep(above, hasReceipt)
	if err == nil && len(found) == 0 && unrecorded {
		return keep(above[:1], hasFolder)
	}
	return found[:min(len(found), 1)], err
}

func keep(copies []Copy, wanted func(Copy) (bool, error)) ([]Copy, error) {
	var kept []Copy
	for _, c := range copies {
		if ok, err := wanted(c); err != nil {
			return nil, err
		} else if ok {
			kept = append(kept, c)
		}
	}
	return kept, nil
}

func hasReceipt(c Copy) (bool, error) {
	receipts, err := lock.ReadReceipts(filepath.Join(c.Root, lock.ReceiptFile))
	return receipts[c.ID].Digest != "", err
}

func hasFolder(c Copy) (bool, error) { return pack.IsSkill(c.Path()), nil }

// checkReceipt refuses, before anything changes, a receipt that could not be written because it is a planted link.
func (t Targets) checkReceipt(root string) error {
	_, err := atomicfile.Follow(filepath.Join(workdir.Real(root), lock.ReceiptFile), t.Machine.Project)
	return err
}
