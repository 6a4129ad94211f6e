// Package swap puts a skill into a folder, or takes it out, together with its receipt.
//
// The new copy is staged beside the old one and swapped in by one rename. A journal written
// before the swap lets the next caller finish or undo the work of a process that was killed.
package swap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/safefs/dirlock"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// Outcome says what an install did.
type Outcome string

// Outcomes of an install.
const (
	Installed Outcome = "installed"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
)

// Names in pack.WorkDir.
const (
	staged         = pack.WorkDir + "/new"
	setAside       = pack.WorkDir + "/old"
	installJournal = pack.WorkDir + "/" + pack.JournalFile
	removeJournal  = pack.WorkDir + "/removal.json"
)

// reached is called after each step. Tests stop the process there.
var reached = func() {}

// Request is one skill to install into one folder.
type Request struct {
	Root, ID string
	Receipt  lock.Receipt
	Files    []lock.File
	Links    []lock.Link
	// Force overwrites what the receipt does not account for.
	Force bool
	// Fill makes dir and copies Files into it.
	Fill func(dir string) error
}

// folder is a locked folder of installed skills. Its os.Root keeps every change inside it.
type folder struct{ *os.Root }

func (f folder) path(name string) string { return filepath.Join(f.Name(), filepath.FromSlash(name)) }

// Rename waits for readers where the system needs that.
func (f folder) Rename(from, to string) error {
	return safefs.Renaming(func() error { return f.Root.Rename(from, to) })
}

// change runs work with root locked, recovered before, and recovered after a failure.
func change(ctx context.Context, root string, work func(folder) error) error {
	return dirlock.With(ctx, root, func() error {
		opened, err := os.OpenRoot(root)
		if err != nil {
			return err
		}
		defer opened.Close()
		f := folder{opened}
		if err := f.settle(); err != nil {
			return err
		}
		if err := work(f); err != nil {
			return errors.Join(err, f.settle())
		}
		return f.clean()
	})
}

// Check gives the error that Install would give for what is in the way, and installs nothing.
func Check(ctx context.Context, request Request) error {
	if _, err := os.Stat(request.Root); err != nil {
		return lock.CheckID(request.ID)
	}
	return change(ctx, request.Root, func(f folder) error {
		_, err := f.plan(request)
		return err
	})
}

// Install replaces the skill whole and records it. Local edits in the way are a *Conflict.
func Install(ctx context.Context, request Request) (outcome Outcome, err error) {
	err = change(ctx, request.Root, func(f folder) error {
		if outcome, err = f.plan(request); err != nil {
			return err
		}
		if outcome == Unchanged {
			return f.refresh(request.ID, request.Receipt)
		}
		return steps(
			func() error { return f.MkdirAll(pack.WorkDir, 0o700) },
			func() error { return request.Fill(f.path(staged)) },
			func() error { return atomicfile.FlushTree(f.path(pack.WorkParent)) },
			func() error { return lock.SetReceipt(f.path(installJournal), request.ID, &request.Receipt) },
			func() error { return f.MkdirAll(path.Dir(request.ID), 0o755) },
			func() error { return f.swapIn(request.ID) },
			func() error { return f.flushAbove(request.ID) },
			func() error { return lock.SetReceipt(f.path(lock.ReceiptFile), request.ID, &request.Receipt) },
		)
	})
	if err != nil {
		return "", fmt.Errorf("cannot install %s in %s: %w", request.ID, request.Root, err)
	}
	return outcome, nil
}

// Remove deletes the skill and its receipt. Local edits are a *Conflict, unless force is set.
func Remove(ctx context.Context, root, id string, force bool) error {
	err := change(ctx, root, func(f folder) error {
		present, err := f.planRemoval(id, force)
		if err != nil {
			return err
		}
		var all []func() error
		if present.listing != nil {
			all = append(all,
				func() error { return f.MkdirAll(pack.WorkDir, 0o700) },
				func() error {
					return lock.SetReceipt(f.path(removeJournal), id, &lock.Receipt{Digest: present.listing.Digest()})
				},
				func() error { return f.Rename(id, staged) },
			)
		}
		return steps(append(all, func() error { return f.forget(id) })...)
	})
	if err != nil {
		return fmt.Errorf("cannot remove %s from %s: %w", id, root, err)
	}
	return nil
}

// CheckRemove gives the error that Remove would give for what is in the way, and removes nothing.
func CheckRemove(ctx context.Context, root, id string, force bool) error {
	return change(ctx, root, func(f folder) error {
		_, err := f.planRemoval(id, force)
		return err
	})
}

func (f folder) planRemoval(id string, force bool) (*occupant, error) {
	present, err := f.inspect(id)
	if err != nil || force {
		return present, err
	}
	return present, present.conflict()
}

func steps(all ...func() error) error {
	for _, step := range all {
		if err := step(); err != nil {
			return err
		}
		reached()
	}
	return nil
}

func (f folder) plan(request Request) (Outcome, error) {
	present, err := f.inspect(request.ID)
	switch {
	case err != nil:
		return "", err
	case present.listing == nil:
		return Installed, nil
	}
	if err := otherSource(f.Name(), request.ID, present.receipt, request.Receipt); err != nil && !request.Force {
		// Local edits would be the greater loss, so they are named as well.
		if edits, ok := errors.AsType[*Conflict](present.conflict()); ok {
			err.Reason += ", and the installed one " + edits.Reason
		}
		return "", err
	}
	switch {
	case present.holds(request):
		// Replacing an equal copy still serves to drop its caches, but must not cost a clone its history.
		if len(present.listing.Unpinned) == 0 && slices.Equal(present.listing.Files, request.Files) || present.isClone() {
			return Unchanged, nil
		}
		return Updated, nil
	case request.Force:
		return Updated, nil
	}
	return Updated, present.conflict()
}

// refresh records an install that copied nothing. A receipt that says the same keeps its time.
func (f folder) refresh(id string, receipt lock.Receipt) error {
	receipts, err := lock.ReadReceipts(f.path(lock.ReceiptFile))
	if err != nil {
		return err
	}
	if old := receipts[id]; old.Digest == receipt.Digest {
		receipt.Installed = old.Installed
	}
	return lock.SetReceipt(f.path(lock.ReceiptFile), id, &receipt)
}

func (f folder) swapIn(id string) error {
	if !f.has(id) {
		return f.Rename(staged, id)
	}
	err := exchange(f.Root, staged, id)
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return steps(
		func() error { return f.Rename(id, setAside) },
		func() error { return f.Rename(staged, id) },
	)
}

// flushAbove puts the swap on the disk before the receipt says that it happened.
func (f folder) flushAbove(id string) error {
	for id != "." {
		id = path.Dir(id)
		if err := atomicfile.FlushFolder(f.path(id)); err != nil {
			return err
		}
	}
	return nil
}

// forget drops the receipt of id, and the category folders that are empty without it.
func (f folder) forget(id string) error {
	for dir := path.Dir(id); dir != "."; dir = path.Dir(dir) {
		if info, err := f.Lstat(dir); err != nil || !info.IsDir() || f.Remove(dir) != nil {
			break
		}
	}
	if !f.has(lock.ReceiptFile) {
		return nil
	}
	return lock.SetReceipt(f.path(lock.ReceiptFile), id, nil)
}

func (f folder) has(name string) bool {
	_, err := f.Lstat(name)
	return err == nil
}
