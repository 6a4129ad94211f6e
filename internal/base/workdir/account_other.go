//go:build !linux

package workdir

import "os/user"

func lookUpAccountHome() string {
	account, err := user.Current()
	if err != nil {
		return ""
	}
	return account.HomeDir
}
