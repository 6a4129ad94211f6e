package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
)

// maxNested bounds the mounts that a project can ask for.
const maxNested = 2000

// protectNested makes the skills, settings and repositories that a writable folder holds read-only.
func (p *Prepared) protectNested(spec *sandbox.Spec, folder string) error {
	found := p.nestedIn(folder)
	if p.nested = append(p.nested, found...); len(p.nested) > maxNested {
		return fmt.Errorf("%s holds more than %d repositories and harness settings, which is too many to protect; run from a folder below it", folder, maxNested)
	}
	spec.Protect = append(spec.Protect, found...)
	return nil
}

// nestedIn passes over the top of the project, which has its own protection, and over installed packages.
func (p *Prepared) nestedIn(top string) (found []string) {
	// skills is a common name, and counts below the top only where it is a root.
	names := slices.DeleteFunc(slices.Concat(protectedFolders(), protectedFiles()), func(name string) bool { return name == "skills" })
	byFirstElement := map[string][]string{}
	for _, name := range names {
		first, _, _ := strings.Cut(filepath.ToSlash(name), "/")
		byFirstElement[first] = append(byFirstElement[first], name)
	}
	var search func(folder string)
	search = func(folder string) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			for _, name := range byFirstElement[entry.Name()] {
				if path := filepath.Join(folder, name); folder != p.project && workdir.Exists(path) {
					found = append(found, path)
				}
			}
			if name := entry.Name(); entry.IsDir() && name != "node_modules" && name != "site-packages" && !slices.Contains(names, name) {
				search(filepath.Join(folder, name))
			}
		}
	}
	search(top)
	return found
}

// nameNewNested leaves what it finds in place: making a repository or a skill can be a script's very job.
func (p *Prepared) nameNewNested() {
	folders := p.writable
	if slices.Contains(p.writeScopes(), scopeProject) {
		folders = append([]string{p.project}, folders...)
	}
	var made []string
	for _, folder := range folders {
		made = append(made, slices.DeleteFunc(p.nestedIn(folder), func(path string) bool { return slices.Contains(p.nested, path) })...)
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(made))) {
		p.notify(path + " appeared during the run; review it before an agent or git reads it")
	}
}

func (p *Prepared) writeScopes() []string {
	if p.access == nil {
		return nil
	}
	return p.access.Write
}
