package report

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

// MergeOptions are the choices of one merge.
type MergeOptions struct {
	Time    time.Time
	Version string
	// CurrentPolicy is the digest, or the start of it, that hosts should have. Empty means the one that most do.
	CurrentPolicy string
	// Verify, if set, vouches for a file given the SHA-256 of the very bytes that were read, and names its signer.
	Verify func(path string, sum []byte) (signer string, err error)
}

// Merge reads saved audits from files and folders. A file that cannot be used is left out whole,
// and named under Unreadable.
func Merge(paths []string, options MergeOptions) *Inventory {
	files, failures := Files(paths)
	m := merger{verify: options.Verify, latest: map[string]*loaded{}, memo: newMemo()}
	errs := make([]error, len(files))
	parallel.ForEach(len(files), func(i int) { errs[i] = m.load(files[i]) })
	for i, err := range errs {
		if err != nil {
			failures = append(failures, Failure{files[i], strings.TrimPrefix(err.Error(), files[i]+": ")})
		}
	}

	inventory := &Inventory{Time: options.Time, Version: options.Version, Merged: true, Superseded: m.superseded, Unreadable: failures}
	var copies []Copy
	for _, key := range slices.Sorted(maps.Keys(m.latest)) {
		inventory.Audits = append(inventory.Audits, m.latest[key].audit)
		copies = append(copies, m.latest[key].copies...)
	}
	if inventory.Fleet() {
		for _, sameContent := range groupBy(copies, contentKey) {
			inventory.add(sameContent)
		}
		slices.SortFunc(inventory.Skills, func(a, b *Skill) int {
			return cmp.Or(cmp.Compare(a.Facts.ID, b.Facts.ID), cmp.Compare(a.Facts.Digest, b.Facts.Digest))
		})
	} else {
		for _, c := range copies {
			inventory.add([]Copy{c})
		}
	}
	inventory.choosePolicy(options.CurrentPolicy)
	return inventory
}

// contentKey adds the id for skills of which nothing was read, since those all have one digest.
func contentKey(c Copy) [2]string {
	if len(c.Facts.Files) == 0 {
		return [2]string{c.Facts.Digest, c.Facts.ID}
	}
	return [2]string{c.Facts.Digest}
}

// Files replaces each folder in paths with the .json and .jsonl files below it, but for hidden ones.
func Files(paths []string) (files []string, failures []Failure) {
	fail := func(path string, err error) { failures = append(failures, Failure{path, safefs.Cause(err).Error()}) }
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, filepath.Clean(path))
			continue
		}
		before := len(files)
		_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			full := filepath.Join(path, name)
			switch extension := strings.ToLower(filepath.Ext(name)); {
			case err != nil:
				fail(full, err)
			case name != "." && strings.HasPrefix(entry.Name(), "."):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case !entry.IsDir() && (extension == ".json" || extension == ".jsonl"):
				files = append(files, full)
			}
			return nil
		})
		if len(files) == before {
			fail(path, errors.New("the folder holds no .json or .jsonl file"))
		}
	}
	return distinct(files), failures
}

type merger struct {
	verify func(path string, sum []byte) (string, error)
	memo   *memo

	mutex      sync.Mutex
	latest     map[string]*loaded
	superseded int
}

type loaded struct {
	file   string
	audit  *Audit
	copies []Copy
}

func (m *merger) load(file string) error {
	copies := map[*Audit][]Copy{}
	hash, tee := sha256.New(), io.Discard
	if m.verify != nil {
		tee = hash
	}
	r := reader{name: file, memo: m.memo, visit: func(record Record) error {
		if !record.Judged {
			return errors.New("it holds facts without decisions; " + howToSave)
		}
		copies[record.Audit] = append(copies[record.Audit], Copy{record.Audit, record.Skill, record.Decision})
		return nil
	}}
	audits, err := r.readFile(tee)
	if err != nil {
		return err
	}
	var signer string
	if m.verify != nil {
		if signer, err = m.verify(file, hash.Sum(nil)); err != nil {
			return err
		}
	}
	for _, audit := range audits {
		audit.Signer = signer
		m.keepLatest(&loaded{file, audit, copies[audit]})
	}
	return nil
}

func (m *merger) keepLatest(next *loaded) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	key := fmt.Sprint(next.audit.Host, "\x00", next.audit.Project, "\x00", next.audit.Scope)
	if held := m.latest[key]; held != nil {
		m.superseded++
		if cmp.Or(next.audit.Time.Compare(held.audit.Time), byDetail(next.audit, held.audit), cmp.Compare(next.file, held.file)) < 0 {
			return
		}
	}
	m.latest[key] = next
}
