// Package quarantine moves revoked skills and plugins to where no harness finds them, and puts them back.
package quarantine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

const (
	version = 1
	// Each entry of a quarantine is a folder with these two in it.
	recordFile = "record.json"
	content    = "content"
)

// Record says what was taken away, and how to put it back.
type Record struct {
	Version int `json:"version"`
	// Name is that of the entry's folder.
	Name   string    `json:"name"`
	ID     string    `json:"id"`
	Digest string    `json:"digest"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
	// Path is where the skill lay. If it is not Moved, only its links were taken away.
	Path  string `json:"path"`
	Moved bool   `json:"moved"`
	Links []Link `json:"links"`
}

// Link is one by which a harness reached the skill.
type Link struct {
	Path   string `json:"path"`
	Target string `json:"target"`
}

// Quarantine is the folder that holds the entries.
type Quarantine string

// Put carries out a record. It is written first, so that nothing is ever moved without one.
func (q Quarantine) Put(r *Record) error {
	if err := os.MkdirAll(string(q), 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(string(q), r.At.UTC().Format("20060102-"))
	if err != nil {
		return err
	}
	r.Version, r.Name = version, filepath.Base(dir)
	jsonutil.Fill(r)
	encoded, err := jsonutil.Encode(r, "", "  ")
	if err == nil {
		err = atomicfile.Write(filepath.Join(dir, recordFile), encoded, 0o600)
	}
	if err == nil && r.Moved {
		err = move(r.Path, filepath.Join(dir, content))
	}
	if err != nil {
		if !workdir.Exists(filepath.Join(dir, content)) {
			_ = os.RemoveAll(dir)
		}
		return fmt.Errorf("cannot move %s into quarantine: %w", r.Path, safefs.Cause(err))
	}
	for _, link := range r.Links {
		err = errors.Join(err, os.Remove(link.Path))
	}
	return err
}

// List returns the records, the oldest first. One that cannot be read is an error, and does not hide the others.
func (q Quarantine) List() (records []*Record, err error) {
	entries, err := os.ReadDir(string(q))
	if safefs.IsAbsent(err) {
		return nil, nil
	}
	for _, entry := range entries {
		var r Record
		file := filepath.Join(string(q), entry.Name(), recordFile)
		text, failure := textfile.Read(file, 1<<20)
		switch {
		case safefs.IsAbsent(failure):
		case failure != nil || json.Unmarshal(text, &r) != nil || !filepath.IsAbs(r.Path):
			err = errors.Join(err, fmt.Errorf("%s is damaged; move the content beside it back by hand", file))
		case r.Version != version:
			err = errors.Join(err, fmt.Errorf("%s: version %d is not known; this skillvisa reads version %d, so upgrade it", file, r.Version, version))
		default:
			r.Name = entry.Name()
			records = append(records, &r)
		}
	}
	slices.SortStableFunc(records, func(a, b *Record) int { return a.At.Compare(b.At) })
	return records, err
}

// Select returns the records with the given entries' names or skills' ids, the newest first.
func (q Quarantine) Select(names []string) ([]*Record, error) {
	records, err := q.List()
	for _, name := range names {
		if !slices.ContainsFunc(records, func(r *Record) bool { return r.Name == name || r.ID == name }) {
			return nil, errors.Join(fmt.Errorf("the quarantine holds no %s; see skillvisa remove --list", name), err)
		}
	}
	slices.Reverse(records)
	return slices.DeleteFunc(records, func(r *Record) bool { return !slices.Contains(names, r.Name) && !slices.Contains(names, r.ID) }), nil
}

// Restore puts an entry back, and replaces nothing. announce is called just before, and an error from it withholds the change.
func (q Quarantine) Restore(r *Record, announce func() error) error {
	dir := filepath.Join(string(q), r.Name)
	var taken []string
	held := workdir.Exists(filepath.Join(dir, content))
	if held && workdir.Exists(r.Path) {
		taken = append(taken, r.Path)
	}
	for _, link := range r.Links {
		if target, _ := os.Readlink(link.Path); workdir.Exists(link.Path) && target != link.Target {
			taken = append(taken, link.Path)
		}
	}
	if len(taken) > 0 {
		return fmt.Errorf("cannot restore %s: something else is now at %s; move that away first", r.ID, taken[0])
	}
	err := announce()
	if err == nil && held {
		err = cmp.Or(os.MkdirAll(filepath.Dir(r.Path), 0o755), move(filepath.Join(dir, content), r.Path))
	}
	for _, link := range r.Links {
		if err == nil && !workdir.Exists(link.Path) {
			err = cmp.Or(os.MkdirAll(filepath.Dir(link.Path), 0o755), os.Symlink(link.Target, link.Path))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot restore %s: %w", r.ID, err)
	}
	return os.RemoveAll(dir)
}

func move(from, to string) error {
	if err := safefs.Renaming(func() error { return os.Rename(from, to) }); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	return copyAndDelete(from, to)
}

// copyAndDelete moves between file systems. The original goes only once the copy is on the disk.
func copyAndDelete(from, to string) error {
	err := filepath.WalkDir(from, func(path string, entry os.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		switch copied := to + path[len(from):]; {
		case entry.IsDir():
			return os.Mkdir(copied, info.Mode().Perm()|0o700)
		case entry.Type().IsRegular():
			data, err := safefs.ReadFile(path, 1<<30)
			if err != nil {
				return err
			}
			return atomicfile.Write(copied, data, info.Mode().Perm())
		default:
			target, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(target, copied)
		}
	})
	if err != nil {
		return errors.Join(err, os.RemoveAll(to))
	}
	return os.RemoveAll(from)
}
