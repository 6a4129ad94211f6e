// Package snapshot copies exactly the bytes of a skill that were judged.
package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/lock"
)

// ErrChanged reports a file that is no longer the one that was judged.
var ErrChanged = errors.New("it changed after it was judged")

// Copy writes the skill's listed files into dir, hashing each on the way. What was pinned behind a link takes
// its place, and links that stay inside are kept. Other links and unpinned files are left behind.
// After an error, dir holds bytes that nobody judged and must be removed.
func Copy(skill *facts.Skill, dir string) error {
	top := skill.Path
	if skill.Root.Layout == "file" {
		top = filepath.Dir(top)
	}
	source, err := safefs.OpenDir(top)
	if err != nil {
		return fmt.Errorf("cannot copy %s: %w", skill.Path, safefs.Cause(err))
	}
	defer source.Close()
	listing := &lock.Listing{Files: skill.Files, Links: skill.Symlinks}
	open := func(name string) (*safefs.File, error) {
		if link, ok := listing.Behind(name); ok {
			return safefs.OpenFile(filepath.Join(link.Resolved, strings.TrimPrefix(name, link.Path)))
		}
		return source.Open(name)
	}
	for _, file := range skill.Files {
		if err := copyFile(open, file, dir); err != nil {
			return fmt.Errorf("cannot copy %s: %w", filepath.Join(top, file.Path), safefs.Cause(err))
		}
	}
	return copyLinks(listing, dir)
}

func copyFile(open func(string) (*safefs.File, error), file lock.File, dir string) error {
	name := filepath.FromSlash(file.Path)
	if !filepath.IsLocal(name) {
		return errors.New("its name is not valid on this system")
	}
	in, err := open(file.Path)
	if err != nil {
		return fmt.Errorf("%w: %s", ErrChanged, safefs.Cause(err).Error())
	}
	defer in.Close()

	target, mode := filepath.Join(dir, name), fs.FileMode(0o644)
	if file.Executable {
		mode = 0o755
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(out, hash), io.LimitReader(in, file.Size+1))
	if err = errors.Join(err, out.Close()); err == nil && hex.EncodeToString(hash.Sum(nil)) != file.SHA256 {
		return ErrChanged
	}
	return err
}
