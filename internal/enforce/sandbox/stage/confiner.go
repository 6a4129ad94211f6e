//go:build linux && (amd64 || arm64)

package stage

import (
	"encoding/binary"
	"math"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// confine restricts this thread, reports what it applied, and on the launcher's word becomes the program.
// It returns only on failure.
func confine(launcher Channel) error {
	runtime.LockOSThread()
	_ = unix.Close(extraDescriptor)
	var plan Plan
	if _, err := launcher.Receive(&plan); err != nil {
		return err
	}
	// Go raises the limit on open files for itself, and restores it only on the way into Exec.
	_ = syscall.Exec("", nil, nil)

	ruleset, abi, err := buildRuleset(&plan)
	if err != nil {
		return err
	}
	if err := dropPrivileges(); err != nil {
		return err
	}
	if err := unix.Chdir(plan.Dir); err != nil {
		return stepAt("entering", plan.Dir, err)
	}
	if err := enforceRuleset(ruleset); err != nil {
		return err
	}
	key := make([]byte, 8)
	if _, err := unix.Getrandom(key, 0); err != nil {
		return step("drawing the key to the first start", err)
	}
	startKey := binary.NativeEndian.Uint64(key)
	notifications, err := loadFilter(&plan, startKey)
	if err != nil {
		return err
	}
	if err := unix.CloseRange(ownChannel, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return step("closing inherited descriptors", err)
	}
	if err := launcher.Send(Report{ABI: abi}, notifications...); err != nil {
		return err
	}
	if _, err := launcher.Read(make([]byte, 1)); err != nil {
		return err
	}
	return step("starting "+string(plan.Argv[0]), execute(&plan, startKey))
}

// dropPrivileges matters for root too, whose capabilities would reach past Landlock into other processes.
func dropPrivileges() error {
	// This needs a capability itself; without that one, no_new_privs has the same effect.
	for capability := uintptr(0); unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) == nil; {
		capability++
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return step("dropping capabilities", err)
	}
	return step("setting no_new_privs", unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
}

// execute passes the key in a register that execve does not use, where the filter looks for it.
func execute(plan *Plan, startKey uint64) error {
	argv, env := cStrings(plan.Argv), cStrings(plan.Env)
	_, _, errno := unix.RawSyscall6(unix.SYS_EXECVE, uintptr(unsafe.Pointer(argv[0])),
		uintptr(unsafe.Pointer(&argv[0])), uintptr(unsafe.Pointer(&env[0])), 0, 0, uintptr(startKey))
	return errno
}

func cStrings(texts [][]byte) []*byte {
	pointers := make([]*byte, len(texts)+1)
	for i, text := range texts {
		pointers[i] = &append(text, 0)[0]
	}
	return pointers
}
