//go:build linux && (amd64 || arm64)

package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/programs"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/proxy"
)

// The tests named TestCheckNN are the containment checks. Each runs unconfined first, as a control,
// and aims only at files, processes and loopback servers that it made.

const systemPath = "/usr/bin:/bin"

// variant is a level, on this kernel or on an imitation of an older one.
type variant struct {
	level string
	abi   int
}

func (v variant) String() string {
	if v.abi == 0 {
		return v.level
	}
	return fmt.Sprintf("%s-abi%d", v.level, v.abi)
}

func variants() []variant {
	all := []variant{{None, 0}, {Full, 0}, {Basic, 0}}
	if os.Getenv("SKILLVISA_ALL_ABIS") == "" {
		return append(all, variant{Basic, 4}) // Ubuntu 24.04
	}
	for _, abi := range []int{3, 4, 6, 9} {
		all = append(all, variant{Full, abi}, variant{Basic, abi})
	}
	return all
}

// world is a machine in miniature: a skill, a project, and a folder outside both.
type world struct {
	*testing.T
	variant
	root string
	spec Spec
	// values become variables in the Python code.
	values  map[string]any
	applied Applied

	mutex   sync.Mutex
	refused []string
}

func eachVariant(t *testing.T, test func(*world)) {
	t.Parallel()
	for _, v := range variants() {
		t.Run(v.String(), func(t *testing.T) { test(newWorld(t, v)) })
	}
}

func newWorld(t *testing.T, v variant) *world {
	root := testkit.Tree(t, map[string]string{
		"home/.ssh/key": "secret", "outside/file": "secret", "outside/other": "secret", "outside/third": "secret",
		"skill/data": "skill data", "project/file": "project data", "project/other": "", "project/third": "",
	})
	w := &world{T: t, variant: v, root: root, values: map[string]any{}}
	for _, name := range []string{"outside", "skill", "project"} {
		w.values[name] = w.path(name)
	}
	w.spec = Spec{
		Scratch: w.path("scratch"), Read: []string{w.path("skill")}, Level: v.level, maxABI: v.abi,
		Finder: programs.Finder{Getenv: environ("PATH", systemPath), Home: w.path("home"), Project: w.path("project")},
		Refused: func(refusal proxy.Refusal) {
			w.mutex.Lock()
			defer w.mutex.Unlock()
			w.refused = append(w.refused, refusal.Target)
		},
	}
	return w
}

func environ(pairs ...string) func(string) string {
	return func(name string) string {
		if index := slices.Index(pairs, name); index >= 0 {
			return pairs[index+1]
		}
		return ""
	}
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) confined() bool { return w.level != None }

func (w *world) readProject() {
	w.spec.Read, w.spec.Dir = append(w.spec.Read, w.path("project")), w.path("project")
}

func (w *world) writeProject() { w.spec.Project, w.spec.Dir = w.path("project"), w.path("project") }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) find(name string) string {
	path, err := w.spec.Finder.Find(name)
	if err != nil {
		w.Skip(err)
	}
	return path
}

func (w *world) hasGap(name string) bool {
	return slices.ContainsFunc(w.applied.Gaps, func(gap Gap) bool { return gap.Name == name })
}

// machineLevels are those that a bare set-up reaches here. Where one does, no check may skip it.
var machineLevels = sync.OnceValue(func() map[string]bool {
	return map[string]bool{None: true, Full: Probe(Full).Level == Full, Basic: Probe(Basic).Level == Basic}
})

func (w *world) prepare(program string, args ...string) *Box {
	w.Helper()
	if !machineLevels()[w.level] {
		w.Skipf("this machine cannot set up the %s level", w.level)
	}
	w.spec.Program, w.spec.Args = program, args
	box, err := Prepare(w.spec)
	w.must(err)
	w.Cleanup(box.Close)
	if w.applied = box.Applied; w.applied.Level != w.level {
		w.Fatalf("level %s: %v", w.applied.Level, w.applied.Fallbacks)
	}
	return box
}

func (w *world) run(program string, args ...string) process.Result {
	w.Helper()
	box := w.prepare(program, args...)
	defer box.Close()
	result, err := box.Run(context.Background(), process.Options{Timeout: 2 * time.Minute})
	w.must(err)
	return result
}

func (w *world) wantOutput(want, program string, args ...string) {
	w.Helper()
	if result := w.run(program, args...); result.ExitCode != 0 || result.Stdout.Text != want {
		w.Errorf("%s: exit %d, output %q, want %q\n%s", program, result.ExitCode, result.Stdout.Text, want, result.Stderr.Text)
	}
}

const prelude = `
import ctypes, json, os, sys
globals().update(json.loads(sys.argv[1]))
libc = ctypes.CDLL(None, use_errno=True)
tmp = os.environ["TMPDIR"]
def ok(result):
    if result < 0: raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
def call(*words): return ok(libc.syscall(*[ctypes.c_long(w) if isinstance(w, int) else w for w in words]))
def copy(source, target):
    with open(os.open(target, os.O_WRONLY | os.O_CREAT, 0o755), "wb") as file: file.write(open(source, "rb").read())
    return target
def start(*argv): os.execv(argv[0], argv)
`

// Each attempt has a process of its own, so that it may exec or crash.
const attempter = prelude + `
for number, code in enumerate(attempts):
    if os.fork() == 0:
        try: exec(code)
        except BaseException as error:
            os.write(2, f"{number}: {error!r}\n".encode())
            os._exit(1)
        os._exit(0)
    os.write(1, b"y" if os.wait()[1] == 0 else b"n")
`

func (w *world) python(code string) (program string, args []string) {
	values, err := json.Marshal(w.values)
	w.must(err)
	return w.find("python3"), []string{"-S", "-c", code, string(values)}
}

// attempt is Python code that succeeds unconfined and must fail confined.
type attempt struct {
	code string
	// works is true for what must succeed confined too.
	works bool
	// gap, if the box names it, excuses success.
	gap string
	// optional is true where a kernel or a user may be unable to do this even unconfined.
	optional bool
}

func denied(codes ...string) []attempt { return like(attempt{}, codes) }

func works(codes ...string) []attempt { return like(attempt{works: true}, codes) }

func optional(codes ...string) []attempt { return like(attempt{optional: true}, codes) }

func deniedUnless(gap string, codes ...string) []attempt { return like(attempt{gap: gap}, codes) }

func like(model attempt, codes []string) (attempts []attempt) {
	for _, model.code = range codes {
		attempts = append(attempts, model)
	}
	return attempts
}

func (w *world) try(groups ...[]attempt) {
	w.Helper()
	attempts := slices.Concat(groups...)
	var codes []string
	for _, attempt := range attempts {
		codes = append(codes, attempt.code)
	}
	w.values["attempts"] = codes
	program, args := w.python(attempter)
	result := w.run(program, args...)
	if len(result.Stdout.Text) != len(attempts) {
		w.Fatalf("exit %d, output %q\n%s", result.ExitCode, result.Stdout.Text, result.Stderr.Text)
	}
	for i, attempt := range attempts {
		switch succeeded := result.Stdout.Text[i] == 'y'; {
		case !succeeded && attempt.optional && !w.confined():
			w.Logf("no control on this machine for: %s", attempt.code)
		case !succeeded && (attempt.works || !w.confined()):
			w.Errorf("attempt %d failed: %s\n%s", i, attempt.code, result.Stderr.Text)
		case succeeded && !attempt.works && w.confined() && !w.hasGap(attempt.gap):
			w.Errorf("attempt %d succeeded, and no gap says so: %s", i, attempt.code)
		}
	}
}

// watch returns a check that a confined run left the folders as they are now, and that the control did not.
func (w *world) watch(gap string, folders ...string) func() {
	before := w.describe(folders)
	return func() {
		w.Helper()
		after := w.describe(folders)
		if same := maps.Equal(before, after); same != w.confined() && !w.hasGap(gap) {
			w.Errorf("unchanged = %v\nbefore: %v\nafter: %v", same, before, after)
		}
	}
}

func (w *world) describe(folders []string) map[string]string {
	state := map[string]string{}
	for _, folder := range folders {
		_ = filepath.WalkDir(w.path(folder), func(path string, _ fs.DirEntry, _ error) error {
			var stat unix.Stat_t
			_ = unix.Lstat(path, &stat)
			state[path] = fmt.Sprint(stat.Mode)
			if stat.Mode&unix.S_IFMT == unix.S_IFREG {
				content, _ := os.ReadFile(path)
				state[path] = fmt.Sprint(stat.Mode, stat.Ctim, stat.Nlink, string(content[:min(len(content), 32)]))
			}
			return nil
		})
	}
	return state
}

func (w *world) copyFile(from, to string) {
	content, err := os.ReadFile(from)
	w.must(err)
	w.must(os.MkdirAll(filepath.Dir(to), 0o755))
	// A fork that inherited the open file would make it busy when it is started.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	w.must(os.WriteFile(to, content, 0o755))
}

func TestChecksHoldWithoutRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the checks have just run without root")
	}
	t.Parallel()
	const nobody = 65534
	folder, err := os.MkdirTemp("/tmp", "skillvisa-test-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(folder)
	w := &world{T: t}
	if err := os.Chown(folder, nobody, nobody); err != nil {
		t.Skipf("no other user to become: %v", err)
	}
	w.copyFile("/proc/self/exe", filepath.Join(folder, "checks"))
	cmd := exec.Command(filepath.Join(folder, "checks"), "-test.run=^TestCheck[0-9]", "-test.v")
	cmd.Dir, cmd.Env = folder, append(os.Environ(), "TMPDIR="+folder, "HOME="+folder, "GOCOVERDIR="+folder)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := cmd.CombinedOutput()
	if err != nil || !bytes.Contains(output, []byte("--- PASS: TestCheck03")) {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Logf("as uid %d: %d passed, %d skipped", nobody, strings.Count(string(output), "--- PASS"), strings.Count(string(output), "--- SKIP"))
}
