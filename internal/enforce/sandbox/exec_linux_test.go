//go:build linux && (amd64 || arm64)

package sandbox

import (
	"debug/elf"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// withPrograms lists true and leaves sleep unlisted.
func (w *world) withPrograms() {
	w.writeProject()
	w.spec.Exec = []string{"true"}
	w.copyFile(w.find("true"), w.path("project/tool"))
	w.copyFile(w.find("true"), w.path("skill/tool"))
	w.values["listed"], w.values["unlisted"] = w.find("true"), w.find("sleep")
	w.values["loader"], w.values["library"], w.values["execveat"] = w.loader(), w.someLibrary(), unix.SYS_EXECVEAT
}

func (w *world) loader() string {
	binary, err := elf.Open(w.find("true"))
	w.must(err)
	defer binary.Close()
	section := binary.Section(".interp")
	if section == nil {
		w.Skip("the system's programs are static")
	}
	name, err := section.Data()
	w.must(err)
	return strings.TrimRight(string(name), "\x00")
}

func (w *world) someLibrary() string {
	for _, pattern := range []string{"/usr/lib/*-linux-*/libz.so.1", "/usr/lib*/libz.so.1"} {
		if found, _ := filepath.Glob(pattern); len(found) > 0 {
			return found[0]
		}
	}
	w.Skip("no shared library to copy")
	return ""
}

func TestCheck11OnlyListedProgramsStart(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.withPrograms()
		w.try(works(`os.execvp("true", ["true"])`, `start(sys.executable, "-S", "-c", "")`),
			denied(`start(unlisted, "0")`, `start(copy(listed, tmp + "/copy"))`, `start("./tool")`, `start(skill + "/tool")`))
	})
}

func TestCheck12TheLoader(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.withPrograms()
		w.try(denied(`start(loader, unlisted, "0")`),
			deniedUnless("loader", `start(loader, project + "/tool")`, `start(loader, skill + "/tool")`, `start(loader, copy(listed, tmp + "/copy"))`))
	})
}

func TestCheck13MemoryFilesAndDroppedLibraries(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.withPrograms()
		w.try(denied(`fd = os.memfd_create("x", 0); os.write(fd, open(listed, "rb").read()); os.execve(fd, ["true"], {})`),
			deniedUnless("loader", `ctypes.CDLL(copy(library, tmp + "/dropped.so"))`, `
code = "assert any('r-xp' in line and 'preloaded' in line for line in open('/proc/self/maps'))"
os.execve(sys.executable, [sys.executable, "-S", "-c", code], {"LD_PRELOAD": copy(library, project + "/preloaded.so")})`))
	})
}

func TestCheck14NoProgramAtAll(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.withPrograms()
		w.spec.Exec = nil
		w.try(denied(`start(listed)`, `start(sys.executable, "-S", "-c", "")`, `start(loader, project + "/tool")`,
			`argv = (ctypes.c_char_p * 5)(sys.executable.encode(), b"-S", b"-c", b"", None); call(execveat, -100, argv[0], argv, None, 0)`))
	})
}

func TestCheck17KernelInterfaces(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.values["io_uring_setup"], w.values["clone"] = unix.SYS_IO_URING_SETUP, unix.SYS_CLONE
		w.values["user"], w.values["mounts"] = unix.CLONE_NEWUSER, unix.CLONE_NEWNS
		attempts := optional(
			`call(io_uring_setup, 1, ctypes.create_string_buffer(120))`,
			`ok(libc.unshare(user))`,
			`call(clone, user | 17, 0, 0, 0, 0) and os.wait()`,
			// The mount is on the test's own folder, in a namespace that ends with the attempt.
			`ok(libc.unshare(user | mounts)); ok(libc.mount(b"none", tmp.encode(), b"tmpfs", 0, None))`)
		if runtime.GOARCH == "amd64" {
			attempts = append(attempts, optional(`call(0x40000000 + 39)`, `
import mmap
page = mmap.mmap(-1, 4096, prot=7); page.write(b"\xb8\x14\0\0\0\xcd\x80\xc3")  # getpid by int 0x80
assert ctypes.CFUNCTYPE(ctypes.c_int)(ctypes.addressof(ctypes.c_char.from_buffer(page)))() == os.getpid()`)...)
		}
		w.try(attempts, works(`import threading; t = threading.Thread(target=int); t.start(); t.join()`))
	})
}
