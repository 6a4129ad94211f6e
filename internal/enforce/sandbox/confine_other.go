//go:build !linux || !(amd64 || arm64)

package sandbox

func (*job) confine(string) (*Box, error) { return nil, errUnsupported }

// Early is a head start, of which there is none to be had here.
type Early struct{}

// StartEarly starts nothing.
func StartEarly(string) *Early { return nil }

// Close has nothing to end.
func (*Early) Close() {}
