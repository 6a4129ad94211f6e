//go:build !linux

package conformance

import "testing"

func TestRows(t *testing.T) {
	t.Skip("the harnesses are run only in Linux namespaces")
}
