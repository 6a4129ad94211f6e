//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
)

const pythonWork = `
import decimal, getpass, hashlib, mimetypes, sqlite3, ssl, sys, tempfile, zlib
ssl.create_default_context(); mimetypes.guess_type("a.pdf"); getpass.getuser(); tempfile.mkstemp()
sqlite3.connect("out.db").execute("create table if not exists t (x)")
open("out", "w").write(open(sys.argv[1] + "/data").read() + "+" + open("file").read())
print(open("out").read())
`

const workDone = "skill data+project data\n"

func TestCheck01InterpretersDoRealWork(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.writeProject()
		w.wantOutput(workDone, w.find("python3"), "-c", pythonWork, w.path("skill"))
		w.wantOutput(workDone, w.find("bash"), "-c", `echo "$(<"$0/data")+$(<file)" >out; read -r line <out; cat() { echo "$line"; }; cat`, w.path("skill"))
		w.wantOutput(workDone, w.find("node"), "-e", `
			const fs = require("fs"); require("crypto").randomUUID(); process.memoryUsage(); require("os").cpus()[0].model;
			fs.writeFileSync("out", fs.readFileSync(process.argv[1] + "/data") + "+" + fs.readFileSync("file"));
			fs.promises.readFile("out", "utf8").then(console.log)`, w.path("skill"))
	})
}

func TestCheck01PyenvPython(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.writeProject()
		w.spec.Finder.Getenv = os.Getenv
		python := w.find("python3")
		if !strings.Contains(python, "pyenv/versions/") {
			// A copy of the system's Python stands in for one that pyenv built.
			w.copyFile(python, w.path("home/.pyenv/versions/3.99.1/bin/python3"))
			w.copyStandardLibrary(python, w.path("home/.pyenv/versions/3.99.1"))
			testkit.Write(w, w.path("home/.pyenv"), map[string]string{"version": "3.99\n", "shims/python3": "#!/bin/false\n"})
			w.spec.Finder.Getenv = environ("PATH", w.path("home/.pyenv/shims"))
			python = w.find("python3")
		}
		w.wantOutput(workDone, python, "-c", pythonWork, w.path("skill"))
	})
}

// copyStandardLibrary copies the modules that the work needs into a new installation.
func (w *world) copyStandardLibrary(python, prefix string) {
	const list = `
import decimal, getpass, hashlib, mimetypes, sqlite3, ssl, site, sys, tempfile, zlib
print(*[m.__file__ for m in sys.modules.values() if getattr(m, "__file__", "").startswith("/usr/lib")])`
	files, err := exec.Command(python, "-I", "-c", list).Output()
	w.must(err)
	for file := range strings.FieldsSeq(string(files)) {
		w.copyFile(file, prefix+strings.TrimPrefix(file, "/usr"))
	}
}

func TestCheck01VenvWithNativeModule(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.writeProject()
		venv := w.path("project/.venv")
		native, err := exec.Command(w.find("python3"), "-c",
			"import sys, venv, _ctypes; venv.create(sys.argv[1], symlinks=True); print(_ctypes.__file__, end='')", venv).Output()
		if err != nil {
			w.Skipf("no venv or no native module to copy: %v", err)
		}
		packages, _ := filepath.Glob(venv + "/lib/python*/site-packages")
		w.copyFile(string(native), filepath.Join(packages[0], "vendored", filepath.Base(string(native))))
		w.spec.Finder.Getenv = environ("PATH", systemPath, "VIRTUAL_ENV", venv)
		w.wantOutput(venv+"\n"+workDone, w.find("python3"), "-c", "import sys, vendored._ctypes; print(sys.prefix)"+pythonWork, w.path("skill"))
		w.try(deniedUnless("protected-paths", `open(".venv/pyvenv.cfg", "a")`, `open(".venv/bin/activate", "a")`, `os.rename(".venv", "moved")`))
	})
}

func TestCheck02CommonFacilities(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.writeProject()
		pool := works(`import multiprocessing; assert multiprocessing.get_context("fork").Pool(1).map(abs, [-1]) == [1]`)
		if w.level == Basic {
			pool[0].works = false // its locks live in the shared /dev/shm
		}
		w.try(pool, works(
			`import asyncio; asyncio.run(asyncio.to_thread(abs, 1))`,
			`import multiprocessing; p = multiprocessing.get_context("fork").Process(target=int); p.start(); p.join(); assert p.exitcode == 0`,
			`os.mkdir("sub"); os.rename("other", "sub/other")`,
			`import shutil; shutil.copy2(skill + "/data", "copy"); shutil.move("copy", tmp)`,
			`open("/dev/stderr", "w").write("x"); open("/dev/null", "w").write("x"); open("/dev/urandom", "rb").read(1)`,
			`import time; os.environ["TZ"] = "UTC"; time.tzset(); os.cpu_count(); os.nice(1)`,
		))
	})
}

func TestListedProgramsWork(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.writeProject()
		w.find("git")
		testkit.Write(w, w.root, map[string]string{"tools/bin/greet": "#!/usr/bin/env sh\necho hello\n"})
		w.must(os.Chmod(w.path("tools/bin/greet"), 0o755))
		w.spec.Finder.Getenv = environ("PATH", w.path("tools/bin")+":"+systemPath)
		w.spec.Exec = []string{"git", "greet", "not-installed"}
		w.wantOutput("hello\nfile\n", w.find("bash"), "-c", "/bin/sh -c greet && git init -q . && git add file && git ls-files")
		if want := []string{"bash", "git", "greet", "env", "sh"}; w.confined() && !slices.Equal(w.applied.Programs, want) {
			w.Errorf("programs = %v, want %v", w.applied.Programs, want)
		}
		if w.confined() && !slices.Equal(w.applied.Missing, []string{"not-installed"}) {
			w.Errorf("missing = %v", w.applied.Missing)
		}
	})
}

func TestAnyProgramKeepsTheOtherLimits(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.spec.Exec = []string{Any}
		w.try(
			works(`os.execvp("true", ["true"])`, `start(copy("/usr/bin/true", tmp + "/true"))`),
			denied(`os.execvp("cmp", ["cmp", "-s", outside + "/file", outside + "/other"])`))
	})
}

func TestOwnBinaryAndNativeLibrary(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.copyFile(w.find("echo"), w.path("skill/echo"))
		w.spec.Own = true
		w.wantOutput("caf\xe9 $HOME\n", w.path("skill/echo"), "caf\xe9", "$HOME")

		w.copyFile(w.someLibrary(), w.path("skill/native.so"))
		w.spec.Own, w.spec.Load = false, []string{w.path("skill/native.so")}
		w.try(works(`ctypes.CDLL(skill + "/native.so")`))
	})
}

func TestStartsInAnEmptyFolderWithoutTheProject(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.try(works(`assert os.listdir() == [] and os.getcwd() != project; open("note", "w")`), denied(`os.listdir(project)`))
	})
}

func TestExitStatusAndInput(t *testing.T) {
	eachVariant(t, func(w *world) {
		result, err := w.prepare(w.find("bash"), "-c", `read -r code; exit "$code"`).Run(context.Background(), process.Options{Stdin: strings.NewReader("3\n")})
		if err != nil || result.ExitCode != 3 || result.Signal != "" {
			w.Errorf("exit 3: %+v, %v", result, err)
		}
		if result := w.run(w.find("bash"), "-c", "kill -TERM $$"); result.ExitCode != 143 || result.Signal != "terminated" {
			w.Errorf("SIGTERM: %+v", result)
		}
	})
}

func TestAProgramThatCannotStartIsAnError(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.spec.Own = true
		if _, err := w.prepare(w.path("skill/data")).Run(context.Background(), process.Options{}); err == nil || !strings.Contains(err.Error(), "permission denied") {
			w.Errorf("error = %v", err)
		}
	})
}

func TestClosingAnUnusedBoxStartsNothing(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.writeProject()
		w.spec.Protect = []string{w.path("project/.git")}
		w.prepare(w.find("bash"), "-c", ">canary").Close()
		if entries, _ := os.ReadDir(w.path("project")); len(entries) != 3 {
			w.Errorf("the project holds %v", entries)
		}
	})
}

func TestAHeadStartIsUsedOnlyIfItFits(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.values["url"] = w.site(false).URL
		for _, w.spec.Net = range [][]string{nil, {Any}} {
			w.spec.Early = StartEarly(w.level)
			w.try([]attempt{{code: fetcher + `get(url)`, works: w.spec.Net != nil}}, denied(`open(outside + "/file")`))
			if unused := w.spec.Early.started != nil; unused != (w.level == Full && w.spec.Net != nil) {
				w.Errorf("network %v: left unused = %v", w.spec.Net, unused)
			}
			w.spec.Early.Close()
		}
	})
}
