package conformance

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// TestRows starts this test binary again for each row, in new namespaces, where TestInside runs the row.
func TestRows(t *testing.T) {
	installed := os.Getenv("SKILLVISA_HARNESSES")
	if installed == "" {
		t.Skip("SKILLVISA_HARNESSES does not name a folder of installed harnesses; .ci/run makes one")
	}
	installed, err := filepath.Abs(installed)
	must(t, err)
	binary := filepath.Join(t.TempDir(), "skillvisa")
	build := exec.Command("go", "build", "-o", binary, "../../../cmd/skillvisa")
	if given := os.Getenv("SKILLVISA"); given != "" {
		build = exec.Command("cp", given, binary)
	}
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", build, err, output)
	}
	for _, h := range Harnesses {
		t.Run(h.Name, func(t *testing.T) {
			requirePinned(t, h, installed)
			for _, row := range h.Rows {
				t.Run(row.Name, func(t *testing.T) {
					requirePrograms(t, row.Needs, installed)
					t.Parallel()
					isolate(t, "ROW="+h.Name+"/"+row.Name, "INSTALLED="+installed, "BINARY="+binary)
				})
			}
		})
	}
}

func requirePinned(t *testing.T, h *Harness, installed string) {
	data, err := os.ReadFile(filepath.Join(installed, "npm/node_modules", h.Package, "package.json"))
	must(t, err)
	var found struct{ Version string }
	must(t, json.Unmarshal(data, &found))
	if found.Version != h.Version() {
		t.Fatalf("%s has %s %s, but packages.txt pins %s", installed, h.Package, found.Version, h.Version())
	}
}

func requirePrograms(t *testing.T, names []string, installed string) {
	dirs := []string{filepath.Join(installed, "env/bin"), "/usr/bin", "/usr/sbin"}
	for _, name := range names {
		if !slices.ContainsFunc(dirs, func(dir string) bool {
			_, err := exec.LookPath(filepath.Join(dir, name))
			return err == nil
		}) {
			t.Skipf("the row needs %s, which is in none of %q; .ci/run installs it where it can", name, dirs)
		}
	}
}

func isolate(t *testing.T, env ...string) {
	// The name is short, since sockets are made below it.
	top, err := os.MkdirTemp("", "row")
	must(t, err)
	top, err = filepath.EvalSymlinks(top)
	must(t, err)
	self, err := os.Executable()
	must(t, err)

	cmd := exec.CommandContext(t.Context(), self, "-test.run=^TestInside$", "-test.v")
	cmd.Env = append([]string{"TOP=" + top, "PATH=/usr/bin:/bin"}, env...)
	// The child is process 1 of its namespace, so all that a harness started ends with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID, Pdeathsig: unix.SIGKILL}
	if os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatalf("the suite needs root, or a system that lets users make namespaces: %v", err)
	}
	if err != nil || !regexp.MustCompile(`(?m)^--- PASS: TestInside`).Match(output) {
		t.Fatalf("%s\nThe row's files are kept in %s.", output, top)
	}
	must(t, os.RemoveAll(top))
}

func TestInside(t *testing.T) {
	if os.Getpid() != 1 || os.Getenv("ROW") == "" {
		t.Skip("TestRows starts this")
	}
	top := os.Getenv("TOP")
	onlyLoopback(t)
	privateEtc(t, filepath.Join(top, "etc"))
	privateTmp(t, top, os.Getenv("INSTALLED"), filepath.Dir(os.Getenv("BINARY")))
	harness, name, _ := strings.Cut(os.Getenv("ROW"), "/")
	for _, h := range Harnesses {
		for _, row := range h.Rows {
			if h.Name == harness && row.Name == name {
				binary := os.Getenv("BINARY")
				if row.OutsideTmp {
					top, binary = bind(t, top, "/mnt"), bind(t, filepath.Dir(binary), "/usr/local/bin")+"/skillvisa"
				}
				newWorld(t, h, top, os.Getenv("INSTALLED"), binary).try(row)
				return
			}
		}
	}
	t.Fatalf("there is no row %s/%s", harness, name)
}

func onlyLoopback(t *testing.T) {
	interfaces, err := net.Interfaces()
	must(t, err)
	for _, found := range interfaces {
		if found.Flags&net.FlagUp != 0 {
			t.Fatalf("%s is up, so this is not a new network namespace", found.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	must(t, err)
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	must(t, err)
	request.SetUint16(unix.IFF_UP)
	must(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

// privateEtc hides the machine's settings, and gives managed ones a place that is not the real one.
func privateEtc(t *testing.T, etc string) {
	must(t, unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
	must(t, unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""))
	must(t, os.Mkdir(etc, 0o755))
	for _, name := range []string{"alternatives", "ld.so.cache", "nsswitch.conf", "os-release", "ssl/certs"} {
		if _, err := os.Lstat("/etc/" + name); err == nil {
			cp := exec.Command("cp", "-RP", "--parents", name, etc)
			cp.Dir = "/etc"
			must(t, cp.Run())
		}
	}
	must(t, unix.Mount(etc, "/etc", "", unix.MS_BIND, ""))
}

// privateTmp empties /tmp but for some folders, since Codex keeps sockets there whatever TMPDIR says.
func privateTmp(t *testing.T, keep ...string) {
	handles := map[string]*os.File{}
	for _, dir := range keep {
		handle, err := os.Open(dir)
		must(t, err)
		defer handle.Close()
		handles[dir] = handle
	}
	must(t, unix.Mount("tmpfs", "/tmp", "tmpfs", 0, ""))
	for dir, handle := range handles {
		must(t, os.MkdirAll(dir, 0o755))
		must(t, unix.Mount(fmt.Sprint("/proc/self/fd/", handle.Fd()), dir, "", unix.MS_BIND|unix.MS_REC, ""))
	}
}

// bind shows a folder at another path, which it returns.
func bind(t *testing.T, dir, at string) string {
	must(t, unix.Mount(dir, at, "", unix.MS_BIND, ""))
	return at
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
