//go:build linux || darwin

package swap

import (
	"errors"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// exchange swaps two names in one step. Its error matches errors.ErrUnsupported where the file system cannot.
var exchange = func(root *os.Root, a, b string) error {
	dirA, err := root.Open(path.Dir(a))
	if err != nil {
		return err
	}
	defer dirA.Close()
	dirB, err := root.Open(path.Dir(b))
	if err != nil {
		return err
	}
	defer dirB.Close()
	err = exchangeAt(int(dirA.Fd()), path.Base(a), int(dirB.Fd()), path.Base(b))
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	if err != nil {
		return &os.LinkError{Op: "swap", Old: path.Join(root.Name(), a), New: path.Join(root.Name(), b), Err: err}
	}
	return nil
}
