package workdir

import (
	"os"
	"path/filepath"
	"testing"
)

func TestListedHome(t *testing.T) {
	const passwd = "root:x:0:0:root:/root:/bin/sh\n+\nme:x:1000:7::/srv/me:/bin/sh\n"
	for uid, want := range map[int]string{0: "/root", 1000: "/srv/me", 7: ""} {
		if got := listedHome(passwd, uid); got != want {
			t.Errorf("user %d: got %q, want %q", uid, got, want)
		}
	}
}

func TestOnlyRootMakesAHomeForAnUnlistedAccount(t *testing.T) {
	homes := t.TempDir()
	home := filepath.Join(homes, "me")
	if err := os.Mkdir(home, 0o700); err != nil {
		t.Fatal(err)
	}
	for mode, want := range map[os.FileMode]bool{0o755: os.Getuid() == 0, 0o777: false} {
		if err := os.Chmod(homes, mode); err != nil {
			t.Fatal(err)
		}
		if wasMadeFor(home, os.Getuid()) != want || wasMadeFor(home, os.Getuid()+1) {
			t.Errorf("below a folder with mode %o: want %v, and only for its owner", mode, want)
		}
	}
}
