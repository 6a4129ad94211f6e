package stage

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_X86_64

// olderAttributeCalls are those that newer architectures do without.
var olderAttributeCalls = []uint32{unix.SYS_CHMOD, unix.SYS_CHOWN, unix.SYS_LCHOWN, unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT}
