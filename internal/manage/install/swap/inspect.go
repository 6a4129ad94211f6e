package swap

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// Conflict is something at the destination that would be lost: local work, or a skill from another source.
type Conflict struct{ Path, Reason string }

func (c *Conflict) Error() string {
	return fmt.Sprintf("%s %s; keep a copy of what you need, then repeat with --force", c.Path, c.Reason)
}

// occupant is what stands at an id. Its listing is nil if nothing does.
type occupant struct {
	path     string
	listing  *lock.Listing
	isFolder bool
	receipt  lock.Receipt
}

// inspect fails for what not even force may touch: a corrupt receipt, and other skills.
func (f folder) inspect(id string) (*occupant, error) {
	if err := f.checkPlace(id); err != nil {
		return nil, err
	}
	receipts, err := lock.ReadReceipts(f.path(lock.ReceiptFile))
	if err != nil {
		return nil, err
	}
	present := &occupant{path: f.path(id), receipt: receipts[id]}
	info, err := f.Lstat(id)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return present, nil
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", present.path, safefs.Cause(err))
	case !info.IsDir():
		present.listing = &lock.Listing{}
		return present, nil
	}
	present.listing, present.isFolder = lock.Read(present.path, nil), true
	if present.receipt.Digest == "" && !pack.IsSkill(present.path) {
		if inside, err := pack.Search(present.path); err != nil || len(inside.Skills) > 0 {
			return nil, fmt.Errorf("%s is a folder of other skills; move it, or choose another folder", present.path)
		}
	}
	return present, nil
}

func (f folder) checkPlace(id string) error {
	if err := lock.CheckID(id); err != nil {
		return err
	}
	parts := strings.Split(id, "/")
	reserved := func(part string) bool {
		return slices.Contains([]string{pack.WorkParent, lock.ReceiptFile, lock.LockFile, ".git"}, strings.ToLower(part))
	}
	if len(parts) > pack.MaxIDDepth || slices.ContainsFunc(parts, reserved) {
		return fmt.Errorf("%q cannot be the id of an installed skill; rename its folder", id)
	}
	for dir := path.Dir(id); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(f.path(dir)); err == nil && (!info.IsDir() || pack.IsSkill(f.path(dir))) {
			return fmt.Errorf("%s would lie in %s, which is a skill, a link or a file; choose another folder", id, f.path(dir))
		}
	}
	return nil
}

func (o *occupant) holds(request Request) bool {
	return o.isFolder && len(o.listing.Gaps) == 0 && o.listing.Digest() == (&lock.Listing{Files: request.Files, Links: request.Links}).Digest()
}

func (o *occupant) isClone() bool { return slices.Contains(o.listing.Unpinned, ".git") }

// conflict says what would be lost with the occupant, or is nil.
func (o *occupant) conflict() error {
	var reason string
	switch {
	case o.listing == nil:
		return nil
	case !o.isFolder:
		reason = "is a link or a file, which no install made"
	case o.isClone():
		reason = "is a git clone, whose history would be lost"
	case len(o.listing.Gaps) > 0:
		reason = fmt.Sprintf("may hold local edits (%v)", pack.Incomplete("", o.listing))
	case len(o.listing.Files)+len(o.listing.Links) == 0, o.listing.Digest() == o.receipt.Digest:
		return nil
	case o.receipt.Digest == "":
		reason = "has no receipt, so it may hold local work"
	case pins.Describes(o.receipt.Files, o.receipt.Digest):
		reason = "has local edits (" + lock.Compare(o.receipt.Files, o.listing.Hashes()).Summary() + ")"
	default:
		reason = "has local edits"
	}
	return &Conflict{o.path, reason}
}
