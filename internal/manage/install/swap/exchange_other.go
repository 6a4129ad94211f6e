//go:build !linux && !darwin

package swap

import (
	"errors"
	"os"
)

var exchange = func(*os.Root, string, string) error { return errors.ErrUnsupported }
