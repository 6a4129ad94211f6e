package workdir

import (
	"path/filepath"
	"runtime"
)

// SystemPrefix is put before machine-wide folders such as /etc/codex. Only tests set it.
var SystemPrefix string

// SystemFolder picks this platform's machine-wide folder.
func SystemFolder(linux, darwin, windows string) string {
	switch {
	case SystemPrefix != "":
		return filepath.Join(SystemPrefix, linux)
	case runtime.GOOS == "darwin":
		return darwin
	case runtime.GOOS == "windows":
		return windows
	}
	return linux
}
