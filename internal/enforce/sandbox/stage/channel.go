//go:build linux && (amd64 || arm64)

package stage

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// MaxFiles is the most descriptors that one message carries.
const MaxFiles = 128

// Channel is one end of a socket pair that carries JSON messages and descriptors.
type Channel struct{ *os.File }

// NewChannel returns the launcher's end, and the file to hand to a stage.
func NewChannel() (Channel, *os.File, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return Channel{}, nil, step("making a socket pair", err)
	}
	return channelAt(pair[0]), channelAt(pair[1]).File, nil
}

func channelAt(descriptor int) Channel {
	return Channel{os.NewFile(uintptr(descriptor), "sandbox channel")}
}

// Send writes one message.
func (c Channel) Send(message any, descriptors ...int) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	var rights []byte
	if len(descriptors) > 0 {
		rights = unix.UnixRights(descriptors...)
	}
	size := binary.NativeEndian.AppendUint32(nil, uint32(len(body)))
	if err := Retry(func() error { return unix.Sendmsg(int(c.Fd()), size, rights, nil, unix.MSG_NOSIGNAL) }); err != nil {
		return err
	}
	_, err = c.Write(body)
	return err
}

// Receive reads one message. The error is io.EOF if the other end has closed.
func (c Channel) Receive(message any) ([]*os.File, error) {
	size, rights := make([]byte, 4), make([]byte, unix.CmsgSpace(4*MaxFiles))
	var sizeRead, rightsRead int
	err := Retry(func() (err error) {
		sizeRead, rightsRead, _, _, err = unix.Recvmsg(int(c.Fd()), size, rights, unix.MSG_WAITALL|unix.MSG_CMSG_CLOEXEC)
		return err
	})
	if err != nil {
		return nil, err
	}
	if sizeRead < len(size) {
		return nil, io.EOF
	}
	body := make([]byte, binary.NativeEndian.Uint32(size))
	if _, err := io.ReadFull(c, body); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(body, message); err != nil {
		return nil, err
	}
	return filesIn(rights[:rightsRead])
}

func filesIn(rights []byte) ([]*os.File, error) {
	messages, err := unix.ParseSocketControlMessage(rights)
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	files := make([]*os.File, len(descriptors))
	for i, descriptor := range descriptors {
		files[i] = os.NewFile(uintptr(descriptor), "sandbox descriptor")
	}
	return files, err
}

// Retry repeats a system call that a signal interrupted.
func Retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// EncodeTexts protects texts that are not UTF-8, such as some file names, from JSON.
func EncodeTexts(texts []string) [][]byte {
	encoded := make([][]byte, len(texts))
	for i, text := range texts {
		encoded[i] = []byte(text)
	}
	return encoded
}

// step names what was being done when err, which may be nil, came about.
func step(doing string, err error) error { return os.NewSyscallError(doing, err) }

// stepAt is step for work on one of the plan's paths.
func stepAt(doing, path string, err error) error {
	if err == nil {
		return nil
	}
	return &os.PathError{Op: doing, Path: path, Err: err}
}
