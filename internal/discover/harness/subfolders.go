package harness

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// onDemand is the rank of roots that take a search to find.
const onDemand = 1 << 20

// maxRepositoryFolders bounds that search. Only tests change it.
var maxRepositoryFolders = 100_000

// subfolderRule says how a harness loads skills from a project's subfolders.
type subfolderRule struct {
	// holders are the folders, such as .agents, whose skills it loads there. There are none if it loads nothing.
	holders []string
	// prefixed is true if it looks only below the working folder, and puts the way there before each id.
	prefixed bool
	// anywhere is true if it looks in the whole project, and such a skill may load beside any other with its id.
	anywhere bool
}

// holdsAnywhere reports whether a folder lies in what the harness takes for a root wherever it is.
func (r subfolderRule) holdsAnywhere(folder string) bool {
	return r.anywhere && slices.ContainsFunc(r.holders, func(name string) bool {
		return strings.Contains(filepath.ToSlash(folder)+"/", "/"+name+"/skills/")
	})
}

const (
	pastTheLimit = "has more than the 100,000 folders that are searched for skills; move generated folders out of it, or work in a smaller project"
	tooManyNames = "has more than the 2,000,000 names that are searched for skills in one folder; move it out of the project"
	notListable  = "can be entered but not listed, so it may hide skills; make it readable, or close it altogether"
)

// withSubfolderRoots adds the roots in a repository's subfolders, which some harnesses load on demand.
// Finding them takes a walk of the repository, so a lookup does without unless it must.
func (m *Machine) withSubfolderRoots() *Machine {
	if m.only.Name != "" && m.only.subfolders.holders == nil && m.only.moreRoots == nil {
		return m
	}
	wider := *m
	wider.Roots = slices.Clone(m.Roots)
	for _, h := range registered {
		if h.moreRoots != nil && (m.only.Name == "" || m.only == h) {
			h.moreRoots(&rootList{Machine: &wider, harness: h})
		}
	}
	if m.Repo == "" || m.Repo != m.Project {
		return &wider
	}
	wider.missed = m.eachFolder(m.Repo, func(name string) bool { return name[0] == '.' || name == "node_modules" }, func(folder string, names []safefs.Entry) bool {
		if folder != m.Repo && holds(names, ".git") {
			return false
		}
		wider.addSubfolderRoots(folder, names)
		return true
	})
	return &wider
}

// withRemoteCorners adds one harness's roots in the folders that withSubfolderRoots leaves out: dot folders,
// nested repositories, other roots, and all of a folder that is no repository. Each keeps the tier that its path has.
func (m *Machine) withRemoteCorners() *Machine {
	rule := m.only.subfolders
	if rule.holders == nil {
		return m
	}
	top, skipped := m.Dir, []string{".git"}
	if rule.anywhere {
		// The hook then searches at every mention, which node_modules would make too slow.
		top, skipped = cmp.Or(m.Project, m.Dir), append(skipped, "node_modules")
	}
	wider := *m
	wider.Roots = slices.Clone(m.Roots)
	wider.missed = m.eachFolder(top, func(name string) bool { return slices.Contains(skipped, name) }, func(folder string, names []safefs.Entry) bool {
		for _, name := range rule.holders {
			path := filepath.Join(folder, name, "skills")
			if folder == m.Dir || !holds(names, name) || !isThere(path) {
				continue
			}
			root := Root{Path: path, Source: name + "/skills", Tier: facts.TierExternal, demoted: true, rank: onDemand}
			if rule.prefixed {
				root.prefix = relative(folder, m.Dir) + ":"
			}
			if holder := m.withRootsAbove(folder).rootOf(workdir.Real(path)); holder != nil {
				root.Tier, root.demoted = holder.Tier, holder.demoted
			}
			(&rootList{Machine: &wider, harness: m.only}).add(root)
		}
		return true
	})
	return &wider
}

// canEnter is false for a folder from which no harness could load either, such as a database's private one.
func canEnter(folder string) bool {
	_, err := os.Stat(folder + string(filepath.Separator) + ".")
	return err == nil
}

func holds(names []safefs.Entry, want string) bool {
	return slices.ContainsFunc(names, func(name safefs.Entry) bool { return name.Name == want })
}

// withRootsAbove is withSubfolderRoots for just the folders that hold one path.
func (m *Machine) withRootsAbove(resolved string) *Machine {
	if m.Repo != m.Project || !m.InProject(resolved) {
		return m
	}
	wider := *m
	wider.Roots = slices.Clone(m.Roots)
	for folder := resolved; folder != m.Repo; folder = filepath.Dir(folder) {
		names, _ := safefs.List(folder, maxNamesPerFolder)
		if filepath.Base(folder) == "node_modules" || holds(names, ".git") {
			return m
		}
		wider.addSubfolderRoots(folder, names)
	}
	return &wider
}

func (m *Machine) addSubfolderRoots(folder string, names []safefs.Entry) {
	// A root inside another root belongs to a skill, which must not choose its own tier.
	if m.rootOf(folder) != nil {
		return
	}
	for _, name := range names {
		for _, h := range registered {
			if !slices.Contains(h.subfolders.holders, name.Name) {
				continue
			}
			root := Root{Source: path.Join(name.Name, "skills"), rank: onDemand}
			if h.subfolders.prefixed {
				if folder == m.Dir || !workdir.Within(folder, m.Dir) {
					continue
				}
				root.prefix = relative(folder, m.Dir) + ":"
			}
			(&rootList{Machine: m, harness: h}).projectRoot(root, folder)
		}
	}
}
