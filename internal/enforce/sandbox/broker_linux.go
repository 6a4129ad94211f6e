//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/proxy"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/stage"
)

// maxUnconnected bounds the sockets kept for a program that asks for them and never connects.
const maxUnconnected = 256

// broker answers a program's socket and connect calls where there is no network namespace.
//
// The program gets one end of a local pair, and never owns an IP socket. No call of its own
// goes on to the kernel, so changing the address after the broker has read it gains nothing.
type broker struct {
	listener    uintptr
	proxy       *proxy.Proxy
	unconnected []pair
}

type pair struct {
	theirInode uint64
	ours       *os.File
}

// The kernel's seccomp_notif, seccomp_notif_resp and seccomp_notif_addfd.
type (
	call struct {
		id        uint64
		pid, _    uint32
		number    int32
		_         uint32
		_         uint64
		arguments [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		_     uint32
	}
	injection struct {
		id                      uint64
		flags, source, _, modes uint32
	}
)

// runBroker serves until no confined process is left or ctx ends.
func runBroker(ctx context.Context, notifications *os.File, to *proxy.Proxy) {
	b := &broker{listener: notifications.Fd(), proxy: to}
	defer func() {
		for _, pair := range b.unconnected {
			_ = pair.ours.Close()
		}
	}()
	for ctx.Err() == nil {
		const pollMilliseconds = 100
		ready := []unix.PollFd{{Fd: int32(b.listener), Events: unix.POLLIN}}
		_, _ = unix.Poll(ready, pollMilliseconds)
		var next call
		switch {
		case ready[0].Revents&^unix.POLLIN != 0 && ready[0].Revents != unix.POLLERR:
			return
		case ready[0].Revents&unix.POLLIN == 0 || b.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&next)) != nil:
		case next.number == unix.SYS_SOCKET:
			if err := b.socket(&next); err != nil {
				b.respond(&next, unix.ENOBUFS)
			}
		default:
			b.respond(&next, b.connect(ctx, &next))
		}
	}
}

func (b *broker) socket(c *call) error {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "brokered socket"), ends[1]
	defer unix.Close(theirs)
	var stat unix.Stat_t
	if err := errors.Join(unix.Fstat(theirs, &stat), unix.SetNonblock(theirs, c.arguments[1]&unix.SOCK_NONBLOCK != 0)); err != nil {
		_ = ours.Close()
		return err
	}
	if len(b.unconnected) == maxUnconnected {
		_ = b.unconnected[0].ours.Close()
		b.unconnected = b.unconnected[1:]
	}
	b.unconnected = append(b.unconnected, pair{stat.Ino, ours})

	inject := injection{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(theirs), modes: uint32(c.arguments[1] & unix.SOCK_CLOEXEC)}
	return stage.Retry(func() error { return b.control(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&inject)) })
}

func (b *broker) connect(ctx context.Context, c *call) unix.Errno {
	var stat unix.Stat_t
	if unix.Stat(fmt.Sprintf("/proc/%d/fd/%d", c.pid, int32(c.arguments[0])), &stat) != nil {
		return unix.EBADF
	}
	index := slices.IndexFunc(b.unconnected, func(p pair) bool { return p.theirInode == stat.Ino })
	if index < 0 {
		return unix.EISCONN
	}
	ours := b.unconnected[index].ours
	b.unconnected = slices.Delete(b.unconnected, index, index+1)
	defer ours.Close()

	destination, ok := destinationOf(c)
	if !ok {
		return unix.EAFNOSUPPORT
	}
	client, err := net.FileConn(ours)
	if err != nil || !b.proxy.Accept(ctx, client, destination) {
		return unix.ECONNREFUSED
	}
	return 0
}

// destinationOf reads the address of a connect call. Where the kernel forbids reading
// another process's memory, every connection goes to the HTTP proxy.
func destinationOf(c *call) (netip.AddrPort, bool) {
	address := make([]byte, unix.SizeofSockaddrInet6)
	size := min(len(address), int(uint32(c.arguments[2])))
	local := []unix.Iovec{{Base: &address[0], Len: uint64(size)}}
	if _, err := unix.ProcessVMReadv(int(c.pid), local, []unix.RemoteIovec{{Base: uintptr(c.arguments[1]), Len: size}}, 0); err != nil {
		return proxy.Own(), !errors.Is(err, unix.EFAULT)
	}
	port := binary.BigEndian.Uint16(address[2:])
	switch binary.NativeEndian.Uint16(address) {
	case unix.AF_INET:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(address[4:])), port), true
	case unix.AF_INET6:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(address[8:])), port), true
	}
	return netip.AddrPort{}, false
}

func (b *broker) respond(c *call, errno unix.Errno) {
	answer := response{id: c.id, errno: -int32(errno)}
	_ = stage.Retry(func() error { return b.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) })
}

func (b *broker) control(request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, b.listener, request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}
