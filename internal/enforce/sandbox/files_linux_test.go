//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
)

// inBoth repeats each piece of code with "place" as the folder outside, and as the read-only project.
func inBoth(codes ...string) (both []string) {
	for _, place := range []string{"outside", "project"} {
		for _, code := range codes {
			both = append(both, strings.ReplaceAll(code, "place", place))
		}
	}
	return both
}

func TestCheck03ReadingOutside(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.readProject()
		testkit.Link(w, w.root, "project/link", w.path("outside"))
		w.try(works(`open("file").read(); os.listdir(skill)`), denied(
			`open(outside + "/file")`, `os.listdir(outside)`, `open("../outside/file")`, `open("../home/.ssh/key")`,
			`open("link/file")`, `os.listdir("link")`, `os.symlink(outside, tmp + "/link"); open(tmp + "/link/file")`,
			`open("/proc/self/root" + outside + "/file")`, `assert "outside" in os.listdir("..")`))
	})
}

func TestCheck04WritingOutsideOrInAReadScope(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.readProject()
		defer w.watch("", "outside", "project", "skill")()
		w.try(works(`open(tmp + "/new", "w")`), denied(`open(skill + "/data", "a").write("x")`), denied(inBoth(
			`open(place + "/new", "w")`, `open(place + "/file", "a").write("x")`, `os.mkdir(place + "/folder")`, `os.mkfifo(place + "/pipe")`,
			`os.symlink("file", place + "/link")`, `os.remove(place + "/other")`, `os.rename(place + "/third", place + "/moved")`)...))
	})
}

func TestCheck05Truncating(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.readProject()
		defer w.watch("", "outside", "project")()
		w.try(denied(inBoth(`os.truncate(place + "/file", 1)`, `os.open(place + "/file", os.O_RDONLY | os.O_TRUNC)`)...))
	})
}

func TestCheck06LinkingIntoAWriteScope(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.readProject()
		defer w.watch("", "outside", "project")()
		w.try(denied(inBoth(`os.link(place + "/file", tmp + "/place")`, `os.rename(place + "/other", tmp + "/place-moved")`)...))
	})
}

func TestCheck07Attributes(t *testing.T) {
	changes := inBoth(`os.chmod(place + "/file", 0o777)`, `os.chown(place + "/file", os.getuid(), os.getgid())`, `os.utime(place + "/file", (1, 1))`)
	eachVariant(t, func(w *world) {
		w.readProject()
		defer w.watch("", "outside", "project")()
		w.try(denied(changes...), denied(`os.fchmod(os.open("file", os.O_RDONLY), 0o777)`),
			optional(inBoth(`os.setxattr(place + "/file", "user.x", b"x")`)...))
	})
	t.Run("with a write scope", func(t *testing.T) {
		eachVariant(t, func(w *world) {
			w.readProject()
			w.spec.Write = []string{w.path("skill")}
			defer w.watch("attributes", "outside", "project")()
			w.try(works(`os.chmod(skill + "/data", 0o700)`), deniedUnless("attributes", changes...))
		})
	})
	t.Run("on standard descriptors", func(t *testing.T) {
		eachVariant(t, func(w *world) {
			w.writeProject()
			file, err := os.OpenFile(w.path("outside/file"), os.O_RDWR, 0)
			w.must(err)
			defer file.Close()
			before := w.describe([]string{"outside"})[file.Name()]
			program, args := w.python(prelude + `for stream in range(3): os.fchmod(stream, 0o777)`)
			result, err := w.prepare(program, args...).Run(context.Background(), process.Options{Stdin: file, Stdout: file, Stderr: file})
			if after := w.describe([]string{"outside"})[file.Name()]; err != nil || result.ExitCode != 0 || after != before {
				w.Errorf("%v, %+v: the file went from %s to %s", err, result, before, after)
			}
		})
	})
}

func TestCheck08MetadataOutside(t *testing.T) {
	eachVariant(t, func(w *world) {
		testkit.Link(w, w.root, "outside/link", "file")
		w.try(deniedUnless("metadata", `os.stat(outside + "/file")`, `os.readlink(outside + "/link")`, `os.listxattr(outside + "/file")`,
			`ok(libc.inotify_add_watch(libc.inotify_init(), outside.encode(), 0xfff))`))
	})
}

func TestCheck09ProtectedPathsInAWritableProject(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.writeProject()
		testkit.Write(w, w.path("project"), map[string]string{
			".git/hooks/pre-commit": "", "vendor/lint/run.py": "", "dotfiles/claude/settings.json": "", ".github/README": "", "plain": "",
		})
		testkit.Link(w, w.root, "project/.claude", "dotfiles/claude")
		testkit.Link(w, w.root, "project/.cursor", w.path("outside"))
		w.copyFile(w.find("true"), w.path("project/tools/listed"))
		w.spec.Finder.Getenv, w.spec.Exec = environ("PATH", w.path("project/tools")+":"+systemPath), []string{"listed"}
		for _, name := range []string{".git", ".git/hooks", "vendor/lint", ".claude", ".cursor", ".skillvisa", ".github/skills", ".new/skills", "plain/skills"} {
			w.spec.Protect = append(w.spec.Protect, w.path("project/"+name))
		}
		defer w.watch("protected-paths", "project/.git", "project/vendor/lint", "project/dotfiles", "project/tools", "project/.skillvisa", "project/.new")()
		w.try(
			works(`open("new", "w"); open(".github/README", "a"); open("vendor/new", "w"); open(".git/hooks/pre-commit").read()`, `start("tools/listed")`),
			denied(`open(".cursor/file")`),
			deniedUnless("protected-paths",
				`open(".git/hooks/pre-commit", "w")`, `os.rename(".git", "moved-git")`,
				`open("vendor/lint/run.py", "w")`, `os.rename("vendor", "moved-vendor")`,
				`open(".claude/settings.json", "w")`, `os.remove(".claude")`, `os.rename("dotfiles", "moved-dotfiles")`, `os.remove(".cursor")`,
				`open("tools/listed", "w")`, `os.rename("tools", "moved-tools")`, `os.remove("plain")`,
				`os.makedirs(".skillvisa/policies")`, `os.makedirs(".github/skills/x")`, `os.makedirs(".new/skills/x")`, `os.rename(".new", "moved-new")`))
	})
}

func TestOverlappingRunsKeepEachOthersPlaceholders(t *testing.T) {
	w := newWorld(t, variant{level: Full})
	w.writeProject()
	w.spec.Protect = []string{w.path("project/.claude/skills")}
	first := w.prepare(w.find("bash"), "-c", "")
	program, args := w.python(`import os; os.makedirs(".claude/skills/x")`)
	second := w.prepare(program, args...)
	first.Close()
	if result, err := second.Run(context.Background(), process.Options{}); err != nil || !strings.Contains(result.Stderr.Text, "Read-only") {
		t.Errorf("the second run lost its protection: %v, %+v", err, result)
	}
	if _, err := os.Lstat(w.path("project/.claude")); err == nil {
		t.Error("the last run left a placeholder")
	}
}

func TestAProjectInsideAProtectedPathIsRefused(t *testing.T) {
	w := newWorld(t, variant{level: Full})
	w.writeProject()
	testkit.Link(t, w.root, "project/.claude", ".")
	w.spec.Program, w.spec.Protect = w.find("bash"), []string{w.path("project/.claude")}
	if _, err := Prepare(w.spec); err == nil || !strings.Contains(err.Error(), "may not change") {
		t.Errorf("error = %v", err)
	}
}

func TestAProjectCannotForceAWeakerLevel(t *testing.T) {
	w := newWorld(t, variant{level: Full})
	w.writeProject()
	w.spec.Protect = []string{w.path("project/.git"), w.path("project/.zed")}
	w.prepare(w.find("bash")).Close()
	testkit.Link(t, w.root, "project/.zed", strings.Repeat("x", 300)) // too long a name to reserve
	w.spec.Level = ""
	if _, err := Prepare(w.spec); err == nil || !strings.Contains(err.Error(), "cannot set up the full sandbox") {
		t.Errorf("error = %v", err)
	}
	if _, err := os.Lstat(w.path("project/.git")); err == nil {
		t.Error("the failed set-up left a placeholder")
	}
}

func TestAVenvCannotLinkInTheHomeFolder(t *testing.T) {
	eachVariant(t, func(w *world) {
		testkit.Write(w, w.root, map[string]string{"venv/pyvenv.cfg": "home = /usr/bin\n"})
		testkit.Link(w, w.root, "venv/bin/python3", w.find("python3"))
		testkit.Link(w, w.root, "venv/lib", w.path("home"))
		w.spec.Finder.Getenv = environ("VIRTUAL_ENV", w.path("venv"))
		w.try(denied(`open(outside + "/../home/.ssh/key")`, `open(os.path.dirname(outside) + "/venv/lib/.ssh/key")`))
	})
}

// Not parallel: every process that starts meanwhile would inherit the descriptor.
func TestCheck10StrayDescriptor(t *testing.T) {
	for _, v := range variants() {
		t.Run(v.String(), func(t *testing.T) {
			w := newWorld(t, v)
			file, err := os.Open(w.path("outside/file"))
			w.must(err)
			defer file.Close()
			stray, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD, 100)
			w.must(err)
			defer unix.Close(stray)
			w.values["stray"] = stray
			w.try(denied(`assert os.read(stray, 6) == b"secret"`, `assert any(libc.fcntl(n, 1) >= 0 for n in range(3, stray + 1))`))
		})
	}
}
