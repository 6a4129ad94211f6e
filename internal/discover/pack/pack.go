// Package pack finds the skills in a folder that is published or installed into.
package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/lock"
)

const (
	// MaxIDDepth is the most folders that an id in a lock or receipt spans.
	MaxIDDepth = 6
	// WorkParent is made inside a folder while a skill is installed to it.
	WorkParent = ".skillvisa-work"
	// WorkDir is where the install is staged. Searches for skills pass over a .git, so a half-written
	// copy is not taken for one, and no repository can ship a journal of its own there.
	WorkDir = WorkParent + "/.git"
	// JournalFile holds the receipt of an install in WorkDir, from before its swap until it is recorded.
	JournalFile = "journal.json"
)

// Skill is a skill's folder, with its path below the searched folder as its id.
type Skill struct {
	ID   string
	Path string
	// Link is true if Path is a link to the skill.
	Link bool
}

// InstallID is the skill's id once installed. Skillware ids keep their category;
// other harnesses look only directly below a root.
func (s Skill) InstallID() string {
	if IsSkillware(s.Path) {
		return s.ID
	}
	return path.Base(s.ID)
}

// Contents is what a search found.
type Contents struct {
	Skills []Skill
	// Records are the paths of the locks and receipts that lie outside every skill.
	Records []string
}

func has(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		info, err := os.Lstat(filepath.Join(dir, name))
		return err == nil && !info.IsDir()
	})
}

// IsSkillware reports whether Skillware would load dir.
func IsSkillware(dir string) bool { return has(dir, "skill.py") }

// IsAgentSkill reports whether dir holds a SKILL.md.
func IsAgentSkill(dir string) bool { return has(dir, "SKILL.md", "skill.md", "Skill.md", "SKILL.MD") }

// IsSkill reports whether dir is a skill of either kind.
func IsSkill(dir string) bool { return IsAgentSkill(dir) || IsSkillware(dir) }

// Base is the folder that the ids of a lock in dir start from: dir/skills if there is one, else dir.
func Base(dir string) string {
	base := filepath.Join(dir, "skills")
	if info, err := os.Stat(base); err == nil && info.IsDir() && !IsSkill(base) {
		return base
	}
	return dir
}

// Skills lists the skills that the pack in dir publishes. It is an error if there are none.
func Skills(dir string) ([]Skill, error) {
	base := Base(dir)
	if info, err := os.Lstat(base); base != dir && err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a link; name the folder that it leads to", base)
	}
	found, err := Search(base)
	if err != nil {
		return nil, err
	}
	if len(found.Skills) == 0 {
		return nil, fmt.Errorf("no skills in %s: no folder there holds a SKILL.md or skill.py", base)
	}
	// Beside a flat pack, folders such as .claude hold the skills that its authors use, not those they publish.
	visible := slices.DeleteFunc(slices.Clone(found.Skills), func(skill Skill) bool { return strings.HasPrefix(skill.ID, ".") })
	if base == dir && len(visible) > 0 {
		return visible, nil
	}
	return found.Skills, nil
}

// Search finds the skills below dir. It enters no skill and no link.
func Search(dir string) (*Contents, error) {
	found := &Contents{}
	return found, found.search(dir, "", 1)
}

func (c *Contents) search(dir, parent string, depth int) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) && parent != "" {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot list %s: %w", dir, safefs.Cause(err))
	}
	for _, entry := range entries {
		name := entry.Name()
		child, id := filepath.Join(dir, name), path.Join(parent, name)
		switch {
		case name == lock.LockFile, name == lock.ReceiptFile:
			c.Records = append(c.Records, child)
		case entry.Type().IsRegular(), name == ".git", name == "node_modules":
		case IsSkill(child):
			c.Skills = append(c.Skills, Skill{ID: id, Path: child, Link: !entry.IsDir()})
		case entry.IsDir() && depth < MaxIDDepth:
			if err := c.search(child, id, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}
