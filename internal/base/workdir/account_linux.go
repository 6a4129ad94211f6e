package workdir

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// lookUpAccountHome does without os/user, which in a static build answers with $HOME for an account that is not in /etc/passwd.
func lookUpAccountHome() string {
	passwd, _ := os.ReadFile("/etc/passwd")
	if home := listedHome(string(passwd), os.Getuid()); home != "" {
		return home
	}
	// An account from a directory service has the folder that an administrator made for it.
	folders, _ := filepath.Glob("/home/*")
	for _, folder := range append(folders, os.Getenv("HOME")) {
		if folder = Real(folder); filepath.IsAbs(folder) && wasMadeFor(folder, os.Getuid()) {
			return folder
		}
	}
	return ""
}

func listedHome(passwd string, uid int) string {
	for line := range strings.Lines(passwd) {
		if fields := strings.Split(line, ":"); len(fields) == 7 && fields[2] == strconv.Itoa(uid) {
			return fields[5]
		}
	}
	return ""
}

// wasMadeFor reports whether the user owns a folder that only root could have put there.
// One at the top, such as /workspace, is more likely a container's project.
func wasMadeFor(folder string, uid int) bool {
	var own, parent syscall.Stat_t
	above := filepath.Dir(folder)
	return above != "/" && syscall.Stat(folder, &own) == nil && syscall.Stat(above, &parent) == nil &&
		int(own.Uid) == uid && parent.Uid == 0 && parent.Mode&0o022 == 0
}
