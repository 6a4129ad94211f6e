//go:build linux && (amd64 || arm64)

package stage

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// scratchFolders are private and writable in the new root.
var scratchFolders = [...]string{"/tmp", "/dev/shm"}

// tree is a detached copy of a mount, and the place where it belongs.
type tree struct {
	path       string
	descriptor int
}

// enterNewRoot leaves the namespace with a root that holds only what the plan grants, each at its usual path.
func enterNewRoot(plan *Plan, beforeLeaving func()) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return step("making mounts private", err)
	}
	trees, err := cloneTrees(plan)
	if err != nil {
		return err
	}
	beforeLeaving()
	if err := pivotToEmptyRoot(); err != nil {
		return err
	}
	for _, folder := range scratchFolders {
		if err := mountNew("tmpfs", folder, scratchFlags(plan), "mode=1777"); err != nil {
			return err
		}
	}
	for path, content := range plan.Files {
		if err := create(path, content); err != nil {
			return err
		}
	}
	for _, tree := range trees {
		if err := tree.attach(); err != nil {
			return stepAt("mounting", tree.path, err)
		}
	}
	for path, target := range plan.Links {
		if err := link(path, target); err != nil {
			return err
		}
	}
	for path, target := range plan.Aliases {
		_ = link(path, target) // a read-only folder may be in the way, and the program can do without
	}
	readOnly := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
	return step("making the root read-only", unix.MountSetattr(unix.AT_FDCWD, "/", 0, &readOnly))
}

func scratchFlags(plan *Plan) uintptr {
	if plan.AnyProgram {
		return 0
	}
	return unix.MS_NOEXEC
}

func cloneTrees(plan *Plan) ([]tree, error) {
	var grants []Grant
	for _, guard := range plan.Guards {
		grants = append(grants, Grant{guard, plan.ScopeRights()})
	}
	for _, pin := range plan.Pins {
		grants = append(grants, Grant{pin, Write | plan.ScopeRights()})
	}
	grants = append(grants, plan.Grants...)
	slices.SortStableFunc(grants, func(a, b Grant) int { return strings.Compare(a.Path, b.Path) })
	if plan.Temp != "" { // first, since other grants may lie in /tmp
		grants = slices.Insert(grants, 0, Grant{plan.Temp, Write | plan.ScopeRights()})
	}

	trees := make([]tree, len(grants))
	for i, grant := range grants {
		descriptor, err := unix.OpenTree(unix.AT_FDCWD, grant.Path,
			unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_SYMLINK_NOFOLLOW)
		if err == nil {
			err = unix.MountSetattr(descriptor, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, mountAttributes(grant.Rights))
		}
		if err != nil {
			return nil, stepAt("copying the mount of", grant.Path, err)
		}
		trees[i] = tree{grant.Path, descriptor}
	}
	if plan.Temp != "" {
		trees[0].path = "/tmp"
	}
	return trees, nil
}

func mountAttributes(rights Right) *unix.MountAttr {
	attributes := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NOSUID}
	if rights&Write == 0 {
		attributes.Attr_set |= unix.MOUNT_ATTR_RDONLY
	}
	if rights&Load == 0 {
		attributes.Attr_set |= unix.MOUNT_ATTR_NOEXEC
	}
	if rights&Device == 0 {
		attributes.Attr_set |= unix.MOUNT_ATTR_NODEV
	}
	return attributes
}

func pivotToEmptyRoot() error {
	// Any folder will do to build on, now that the trees are copied.
	const site = "/dev"
	if err := mountNew("tmpfs", site, unix.MS_NOEXEC, "mode=0755"); err != nil {
		return err
	}
	// The kernel allows a new /proc only while the old one is in view.
	if err := mountNew("proc", site+"/proc", unix.MS_NOEXEC|unix.MS_RDONLY, ""); err != nil {
		return err
	}
	if err := unix.Chdir(site); err != nil {
		return step("entering the new root", err)
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return step("changing the root", err)
	}
	return step("dropping the old root", unix.Unmount(".", unix.MNT_DETACH))
}

func mountNew(kind, path string, flags uintptr, options string) error {
	if err := os.MkdirAll(path, 0o755); err != nil {
		return err
	}
	return step("mounting a new "+kind, unix.Mount(kind, path, kind, flags|unix.MS_NOSUID|unix.MS_NODEV, options))
}

func (t tree) attach() error {
	var stat unix.Stat_t
	if unix.Lstat(t.path, &stat) != nil {
		err := unix.Fstat(t.descriptor, &stat)
		switch {
		case err != nil:
		case stat.Mode&unix.S_IFMT == unix.S_IFDIR:
			err = os.MkdirAll(t.path, 0o755)
		default:
			err = create(t.path, "")
		}
		if err != nil {
			return err
		}
	}
	return unix.MoveMount(t.descriptor, "", unix.AT_FDCWD, t.path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func create(path, content string) error {
	if err := os.MkdirAll(parentOf(path), 0o755); err != nil {
		return err
	}
	if content == "" {
		return stepAt("making", path, unix.Mknod(path, unix.S_IFREG|0o644, 0))
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// link makes a symbolic link, unless a mounted tree has brought it along.
func link(path, target string) error {
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(parentOf(path), 0o755); err != nil {
		return err
	}
	return os.Symlink(target, path)
}

// parentOf does without path/filepath, whose turn to initialise comes late.
func parentOf(path string) string { return path[:max(1, strings.LastIndexByte(path, '/'))] }
