package verify

import (
	"os"
	"path/filepath"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// Resolve follows the links in an absolute folder. A link in a skill's place keeps its name, which its receipt is under.
func Resolve(dir string) string {
	if pack.IsSkill(dir) {
		return filepath.Join(workdir.Real(filepath.Dir(dir)), filepath.Base(dir))
	}
	return workdir.Real(dir)
}

// SourceSkills lists the skill, or the skills of the pack, in dir.
func SourceSkills(dir string) ([]pack.Skill, error) {
	if pack.IsSkill(dir) {
		return []pack.Skill{{ID: filepath.Base(dir), Path: dir}}, nil
	}
	return pack.Skills(dir)
}

// HasReceipts reports whether dir has a file of receipts, even an empty one.
func HasReceipts(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, lock.ReceiptFile))
	return err == nil
}
