//go:build !linux

package testkit

import (
	"os"
	"testing"
)

// Unprivileged skips the test unless file permissions bind it.
func Unprivileged(t testing.TB, _ string) {
	t.Helper()
	if os.Geteuid() <= 0 {
		t.Skip("file permissions do not bind this user")
	}
}
