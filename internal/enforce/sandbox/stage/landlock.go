//go:build linux && (amd64 || arm64)

package stage

import (
	"errors"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	readAccess  = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	writeAccess = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
	deviceAccess = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	// fileAccess is all that a rule on something other than a folder may name.
	fileAccess = deviceAccess | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	// firstAccess is all that the first version of Landlock knows.
	firstAccess = unix.LANDLOCK_ACCESS_FS_REFER - 1
)

// buildRuleset denies everything that this kernel's Landlock can deny, except what the plan grants.
func buildRuleset(plan *Plan) (ruleset, abi int, err error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, 0, step("this kernel offers no Landlock", errno)
	}
	abi = int(version)
	if plan.MaxABI > 0 {
		abi = min(abi, plan.MaxABI)
	}
	if !plan.Namespaces && abi < abiTruncate {
		return 0, 0, errors.New("version " + strconv.Itoa(abi) + " of Landlock cannot stop files from being emptied; Linux 6.2 or later can")
	}

	handled := handledBy(abi)
	descriptor, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return 0, 0, step("making a Landlock ruleset", errno)
	}
	for _, grant := range slices.Concat(plan.Grants, ownGrants(plan)) {
		if err := addRule(descriptor, grant.Path, accessFor(grant.Rights)&handled.Handled_access_fs); err != nil {
			return 0, 0, stepAt("granting", grant.Path, err)
		}
	}
	return int(descriptor), abi, nil
}

func handledBy(abi int) unix.LandlockRulesetAttr {
	handled := unix.LandlockRulesetAttr{Handled_access_fs: firstAccess}
	for since, access := range map[int]uint64{
		abiRefer:       unix.LANDLOCK_ACCESS_FS_REFER,
		abiTruncate:    unix.LANDLOCK_ACCESS_FS_TRUNCATE,
		abiIoctl:       unix.LANDLOCK_ACCESS_FS_IOCTL_DEV,
		abiUnixSockets: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX,
	} {
		if abi >= since {
			handled.Handled_access_fs |= access
		}
	}
	if abi >= ABISignals {
		handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	return handled
}

// ownGrants covers what exists only for this process, and so is not among the launcher's grants.
func ownGrants(plan *Plan) []Grant {
	if !plan.Namespaces {
		return []Grant{{Path: "/proc/self"}}
	}
	grants := []Grant{{Path: "/proc"}}
	for path := range plan.Files {
		grants = append(grants, Grant{Path: path})
	}
	for _, folder := range scratchFolders {
		grants = append(grants, Grant{folder, Write | plan.ScopeRights()})
	}
	return grants
}

func accessFor(rights Right) uint64 {
	access := uint64(readAccess)
	if rights&Write != 0 {
		access |= writeAccess
	}
	if rights&Start != 0 {
		access |= unix.LANDLOCK_ACCESS_FS_EXECUTE
	}
	if rights&Device != 0 {
		access |= deviceAccess
	}
	return access
}

func addRule(ruleset uintptr, path string, access uint64) error {
	descriptor, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(descriptor)
	var stat unix.Stat_t
	if err := unix.Fstat(descriptor, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= fileAccess
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(descriptor)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

func enforceRuleset(ruleset int) error {
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(ruleset), 0, 0); errno != 0 {
		return step("enforcing Landlock", errno)
	}
	return nil
}
