package swap

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// Recover finishes or undoes an interrupted install or removal in root, after waiting for one that
// is still running. Where there is neither it costs one system call.
func Recover(ctx context.Context, root string) error {
	if _, err := os.Lstat(filepath.Join(root, pack.WorkParent)); err == nil {
		return change(ctx, root, func(folder) error { return nil })
	}
	return nil
}

// settle makes the receipts agree with whichever copy is in place, and clears the work folder.
// It can itself be interrupted at any point.
func (f folder) settle() error {
	if !f.has(pack.WorkParent) {
		return nil
	}
	for _, name := range []string{pack.WorkParent, pack.WorkDir} {
		// Through a link, clearing up would delete somebody's real .git.
		if info, err := f.Lstat(name); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is a link or a file, where installs keep a folder; delete it", f.path(name))
		}
	}
	if err := steps(f.settleInstall, f.settleRemoval); err != nil {
		return fmt.Errorf("cannot recover the interrupted change in %s: %w", f.path(pack.WorkDir), err)
	}
	return f.clean()
}

func (f folder) settleInstall() error {
	pending, err := lock.ReadReceipts(f.path(installJournal))
	if err != nil {
		return err
	}
	for id, receipt := range pending {
		switch {
		case !f.has(id) && f.has(setAside):
			return f.Rename(setAside, id)
		case f.has(id) && lock.Read(f.path(id), nil).Digest() == receipt.Digest:
			return lock.SetReceipt(f.path(lock.ReceiptFile), id, &receipt)
		}
	}
	return nil
}

func (f folder) settleRemoval() error {
	pending, err := lock.ReadReceipts(f.path(removeJournal))
	if err != nil {
		return err
	}
	for id := range pending {
		if !f.has(id) {
			return f.forget(id)
		}
	}
	return nil
}

func (f folder) clean() error {
	if !f.has(pack.WorkParent) {
		return nil
	}
	// It stays if somebody else has put something there.
	defer func() { _ = f.Remove(pack.WorkParent) }()
	// The journal goes first, so that a half-deleted copy is never put back.
	_ = f.Remove(installJournal)
	reached()
	if f.RemoveAll(pack.WorkDir) == nil {
		return nil
	}
	_ = fs.WalkDir(f.FS(), pack.WorkDir, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = f.Chmod(name, 0o700)
		}
		return nil
	})
	if err := f.RemoveAll(pack.WorkDir); err != nil {
		return fmt.Errorf("cannot delete %s: %w; delete it by hand", f.path(pack.WorkDir), safefs.Cause(err))
	}
	return nil
}
