//go:build linux && (amd64 || arm64)

package stage

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	newestCall = unix.SYS_FILE_SETATTR

	namespaceFlags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
		unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP
	socketTypeMask   = 0xf
	ioprioWhoProcess = 1
	ioctlSetXattr    = 0x401c5820 // FS_IOC_FSSETXATTR
)

// loadFilter applies the plan's system-call filter. For brokered sockets it returns the descriptor on which they are asked for.
func loadFilter(plan *Plan, startKey uint64) ([]int, error) {
	f := buildFilter(plan, startKey)
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	var flags uintptr
	if plan.Sockets == Brokered {
		flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	switch {
	case errno != 0:
		return nil, step("loading the seccomp filter", errno)
	case plan.Sockets == Brokered:
		return []int{int(listener)}, nil
	}
	return nil, nil
}

func buildFilter(plan *Plan, startKey uint64) filter {
	f := newFilter()
	f.limitKernel()
	f.limitSockets(plan.Sockets)
	if plan.OneProgram {
		f.only(unix.SYS_EXECVE, argument(5, uint32(startKey)), highWord(5, uint32(startKey>>32)))
		f.on(unix.SYS_EXECVEAT, deny)
	}
	if !plan.AnyProgram {
		f.on(unix.SYS_MEMFD_CREATE, absent)
	}
	if !plan.Namespaces {
		f.limitNeighbours()
	}
	if plan.FreezeAttributes {
		f.limitAttributes()
	}
	return append(f, verdict(allow))
}

// limitKernel closes the interfaces that lead round the other limits.
func (f *filter) limitKernel() {
	f.onEach(absent, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER, unix.SYS_CLONE3)
	f.onEach(deny,
		unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
		unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_CHROOT, unix.SYS_PIVOT_ROOT,
		unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR, unix.SYS_MOVE_MOUNT, unix.SYS_MOUNT_SETATTR,
		unix.SYS_FSOPEN, unix.SYS_FSCONFIG, unix.SYS_FSMOUNT, unix.SYS_FSPICK,
		unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_KEYCTL,
		unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_OPEN_BY_HANDLE_AT,
		unix.SYS_SYSLOG, unix.SYS_FANOTIFY_INIT)
	f.only(unix.SYS_CLONE, masked(0, namespaceFlags, 0))
	f.on(unix.SYS_IOCTL, deny, argument(1, unix.TIOCSTI))
	f.on(unix.SYS_IOCTL, deny, argument(1, unix.TIOCLINUX))
}

func (f *filter) limitSockets(sockets Sockets) {
	// A datagram pair could send to any named socket.
	for _, kind := range []uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET} {
		f.on(unix.SYS_SOCKETPAIR, allow, argument(0, unix.AF_UNIX), masked(1, socketTypeMask, kind))
	}
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		switch sockets {
		case Direct, Isolated:
			f.on(unix.SYS_SOCKET, allow, argument(0, family))
		case Brokered:
			for _, protocol := range []uint32{0, unix.IPPROTO_TCP} {
				f.on(unix.SYS_SOCKET, notify, argument(0, family), masked(1, socketTypeMask, unix.SOCK_STREAM), argument(2, protocol))
			}
		}
	}
	f.onEach(deny, unix.SYS_SOCKET, unix.SYS_SOCKETPAIR)

	if sockets == Brokered {
		f.on(unix.SYS_CONNECT, notify)
		// What the program takes for a TCP socket is one of a local pair, which has no TCP or IP options.
		f.on(unix.SYS_SETSOCKOPT, allow, argument(1, unix.SOL_SOCKET))
		f.on(unix.SYS_SETSOCKOPT, pretend)
	}
	if sockets == Brokered || sockets == NoSockets {
		f.onEach(deny, unix.SYS_BIND, unix.SYS_LISTEN)
	}
}

// limitNeighbours stands in for the PID and IPC namespaces. Process 0 is the caller.
func (f *filter) limitNeighbours() {
	f.onEach(deny,
		unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
		unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK)
	for _, call := range []uint32{
		unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETATTR,
	} {
		f.only(call, argument(0, 0))
	}
	f.only(unix.SYS_SETPRIORITY, argument(0, unix.PRIO_PROCESS), argument(1, 0))
	f.only(unix.SYS_IOPRIO_SET, argument(0, ioprioWhoProcess), argument(1, 0))
}

// limitAttributes denies everywhere what Landlock cannot deny by path.
func (f *filter) limitAttributes() {
	f.onEach(deny, olderAttributeCalls...)
	f.onEach(deny,
		unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_FILE_SETATTR,
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT, unix.SYS_UTIMENSAT)
	f.on(unix.SYS_IOCTL, deny, argument(1, unix.FS_IOC_SETFLAGS))
	f.on(unix.SYS_IOCTL, deny, argument(1, ioctlSetXattr))
}
