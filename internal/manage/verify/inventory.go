package verify

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// inventory holds the skills that are there and those that should be, by path.
type inventory struct {
	skills   map[string]Result
	receipts map[string]map[string]lock.Receipt
	errs     []error
}

func (v *inventory) add(result Result) {
	if known, ok := v.skills[result.Path]; !ok || known.Record == "" {
		v.skills[result.Path] = result
	}
}

func (v *inventory) search(dir string) {
	if pack.IsSkill(dir) {
		v.add(Result{ID: filepath.Base(dir), Path: dir})
		return
	}
	found, err := pack.Search(dir)
	if err != nil {
		v.errs = append(v.errs, err)
	}
	for _, skill := range found.Skills {
		v.add(Result{ID: skill.ID, Path: skill.Path})
	}
	for _, file := range found.Records {
		if filepath.Base(file) == lock.LockFile {
			v.expectLocked(file)
			continue
		}
		for id, receipt := range v.receiptsIn(file) {
			v.expect(filepath.Dir(file), Result{ID: id, Record: pins.SourceReceipt, RecordFile: file, RecordedDigest: receipt.Digest})
		}
	}
	if above := filepath.Join(filepath.Dir(dir), lock.LockFile); pack.Base(filepath.Dir(dir)) == dir {
		v.expectLocked(above)
	}
}

func (v *inventory) expect(base string, result Result) {
	result.Path = filepath.Join(base, filepath.FromSlash(result.ID))
	v.add(result)
}

func (v *inventory) expectLocked(file string) {
	digests, err := lock.ReadLock(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		v.errs = append(v.errs, err)
	}
	for id, digest := range digests {
		v.expect(pack.Base(filepath.Dir(file)), Result{ID: id, Record: pins.SourceLock, RecordFile: file, RecordedDigest: digest})
	}
}

func (v *inventory) receiptsIn(file string) map[string]lock.Receipt {
	receipts, known := v.receipts[file]
	if !known {
		var err error
		if receipts, err = lock.ReadReceipts(file); err != nil {
			v.errs = append(v.errs, err)
		}
		v.receipts[file] = receipts
	}
	return receipts
}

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
