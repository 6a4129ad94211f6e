package snapshot

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/lock"
)

// copyLinks makes the links that stay inside, and checks that each leads to the same place in the copy as it did when judged.
func copyLinks(listing *lock.Listing, dir string) error {
	links := slices.DeleteFunc(slices.Clone(listing.Links), func(link lock.Link) bool { return link.Leads != lock.LeadsInside })
	if len(links) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	makeFolders := func(link lock.Link) error {
		if _, isFile := listing.File(link.Path); isFile {
			return root.MkdirAll(path.Dir(link.Path), 0o755)
		}
		return errors.Join(root.MkdirAll(path.Dir(link.Path), 0o755), root.MkdirAll(link.Resolved, 0o755))
	}
	makeLink := func(link lock.Link) error { return root.Symlink(link.Target, filepath.FromSlash(link.Path)) }
	check := func(link lock.Link) error {
		reached, _ := root.Stat(link.Path)
		if judged, _ := root.Lstat(link.Resolved); !os.SameFile(reached, judged) {
			return ErrChanged
		}
		return nil
	}
	for _, step := range []func(lock.Link) error{makeFolders, makeLink, check} {
		for _, link := range links {
			if err := step(link); err != nil {
				return fmt.Errorf("cannot copy the link %s: %w", link.Path, safefs.Cause(err))
			}
		}
	}
	return nil
}
