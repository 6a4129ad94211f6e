//go:build linux && (amd64 || arm64)

package stage

import "golang.org/x/sys/unix"

// Offsets into the kernel's description of a system call. Both architectures are little-endian.
const (
	numberOffset   = 0
	archOffset     = 4
	argumentOffset = 16
)

const (
	allow  = unix.SECCOMP_RET_ALLOW
	notify = unix.SECCOMP_RET_USER_NOTIF
	// pretend returns success without making the call.
	pretend = unix.SECCOMP_RET_ERRNO
	deny    = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	// absent makes libraries fall back on an older call that the filter can judge.
	absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
)

// condition holds when one 32-bit word of a call, under a mask, has a value.
type condition struct{ offset, mask, value uint32 }

// argument compares the low word alone, since that is all the kernel reads of an int.
func argument(index, value uint32) condition { return masked(index, ^uint32(0), value) }

func masked(index, mask, value uint32) condition {
	return condition{argumentOffset + 8*index, mask, value}
}

func highWord(index, value uint32) condition {
	return condition{argumentOffset + 8*index + 4, ^uint32(0), value}
}

// filter is a classic BPF program in which the first rule that matches decides.
type filter []unix.SockFilter

// newFilter starts with a refusal of other architectures' calls, and of those above the newest that was reviewed.
// The second covers x32, whose numbers have a high bit set.
func newFilter() filter {
	return filter{
		load(archOffset),
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: nativeArch, Jt: 1},
		verdict(absent),
		load(numberOffset),
		{Code: unix.BPF_JMP | unix.BPF_JGT | unix.BPF_K, K: newestCall, Jf: 1},
		verdict(absent),
	}
}

// on gives action to a call for which all the conditions hold. Between rules the accumulator holds the call's number.
func (f *filter) on(call, action uint32, conditions ...condition) {
	body := filter{verdict(action)}
	for _, c := range conditions {
		body = append(filter{
			load(c.offset),
			{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: c.mask},
			skipUnless(c.value, len(body)),
		}, body...)
	}
	if len(conditions) > 0 {
		body = append(body, load(numberOffset))
	}
	*f = append(append(*f, skipUnless(call, len(body))), body...)
}

func (f *filter) onEach(action uint32, calls ...uint32) {
	for _, call := range calls {
		f.on(call, action)
	}
}

// only allows a call for which all the conditions hold, and denies it otherwise.
func (f *filter) only(call uint32, conditions ...condition) {
	f.on(call, allow, conditions...)
	f.on(call, deny)
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func skipUnless(value uint32, instructions int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(instructions)}
}

func verdict(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}
