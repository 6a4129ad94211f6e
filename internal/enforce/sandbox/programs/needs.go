package programs

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/stage"
)

const startable = stage.Load | stage.Start

// Needs collects what some programs must reach. A path that does not exist is harmless in it.
type Needs struct {
	Finder
	Grants []stage.Grant
	// Path is the PATH on which they are found.
	Path []string
	// Env holds the variables that they need in order to work confined.
	Env []string
	// Started names the programs that can be started, with the interpreters of those that are scripts.
	Started []string
	// Environments are the virtual environments in use.
	Environments []string

	seen map[string]bool
}

// NewNeeds starts with what every program needs: shared libraries, locales, time zones and certificates.
func NewNeeds(finder Finder) *Needs {
	n := &Needs{Finder: finder, seen: map[string]bool{}}
	// The active environment supplies the programs of later runs, whether or not this one uses it.
	if venv := finder.Getenv("VIRTUAL_ENV"); filepath.IsAbs(venv) && exists(venv, "pyvenv.cfg") {
		n.Environments = []string{filepath.Clean(venv)}
	}
	// Where libraries have a folder of their own, the rest of /usr/lib, with its many helper programs, stays out.
	libraries := entriesOf("/usr/lib", func(name string) bool { return strings.Contains(name, "-linux-") })
	if len(libraries) == 0 {
		libraries = []string{"/usr/lib", "/lib"}
	}
	for _, folder := range libraries {
		n.grant(stage.Load, folder, strings.TrimPrefix(folder, "/usr"))
	}
	n.grant(stage.Load, entriesOf("/usr/lib", func(name string) bool { return strings.Contains(name, ".so.") })...)
	n.grant(stage.Load, "/usr/lib64", "/lib64", "/usr/local/lib", "/usr/local/lib64")
	n.grant(stage.Read, "/usr/share", "/usr/local/share", "/usr/lib/locale", "/usr/lib/ssl", "/usr/lib/os-release", "/etc/os-release",
		"/etc/ld.so.cache", "/etc/alternatives", "/etc/localtime", "/etc/timezone", "/etc/mime.types", "/etc/fonts", "/var/cache/fontconfig",
		"/etc/services", "/etc/protocols", "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates/extracted",
		"/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/pki/tls/openssl.cnf", "/etc/pki/ca-trust/extracted", "/etc/crypto-policies",
		"/sys/devices/system/cpu")
	return n
}

func (n *Needs) grant(rights stage.Right, paths ...string) {
	for _, path := range paths {
		if !n.LedAstray(path) {
			n.Grants = append(n.Grants, stage.Grant{Path: path, Rights: rights})
		}
	}
}

func (n *Needs) grantIn(folder string, rights stage.Right, names ...string) {
	for _, name := range names {
		n.grant(rights, filepath.Join(folder, name))
	}
}

// AddOwn adds a skill's own binary, which has no installation.
func (n *Needs) AddOwn(path string) {
	// A program may be a link out of the project, as a virtual environment's Python is.
	n.Grants = append(n.Grants, stage.Grant{Path: path, Rights: startable})
	if loader := loaderOf(path); loader != "" {
		n.grant(startable, loader)
	}
}

// Add adds an installed program, by the path that Find gave.
func (n *Needs) Add(path string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || n.seen[path] {
		return
	}
	n.seen[path] = true
	n.Started = appendNew(n.Started, filepath.Base(path))
	n.Path = appendNew(n.Path, filepath.Dir(path))
	n.AddOwn(path)
	n.addInstallation(resolved)
	if family(resolved) == "python" {
		n.addPython(path)
	}

	n.addInterpreter(resolved)
}

// AddScriptsNamed adds those of the subject's own scripts that are called name, and reports whether that settles the name.
func (n *Needs) AddScriptsNamed(name string, scripts []string) (found bool) {
	for _, script := range scripts {
		if head, _ := ReadHead(script); strings.EqualFold(filepath.Base(script), name) && IsInterpreter(head.Interpreter) {
			if interpreter, err := n.Find(head.Interpreter); err == nil {
				n.Add(interpreter)
				n.Started, found = appendNew(n.Started, name), true
			}
		}
	}
	_, err := n.Find(name)
	return found && err != nil
}

// AddScripts adds those of the subject's own scripts whose interpreter can be started already, and so could run them anyway.
func (n *Needs) AddScripts(scripts []string) {
	for _, script := range scripts {
		head, _ := ReadHead(script)
		if !IsInterpreter(head.Interpreter) || !slices.Contains(n.Started, head.Interpreter) {
			continue
		}
		n.AddOwn(script)
		// The skill chose this path, so it counts only in the system's own folders.
		if slices.Contains([]string{"/bin", "/usr/bin", "/usr/local/bin"}, filepath.Dir(head.Shebang)) {
			n.Add(filepath.Clean(head.Shebang))
		}
	}
}

func (n *Needs) addInterpreter(script string) {
	head, _ := ReadHead(script)
	// A #! line that names some other file must not make it readable.
	if _, err := exec.LookPath(head.Shebang); err == nil && filepath.IsAbs(head.Shebang) {
		n.Add(head.Shebang)
	}
	if filepath.Base(head.Shebang) == "env" {
		if interpreter, err := n.Find(head.Interpreter); err == nil {
			n.Add(interpreter)
		}
	}
}

// AddAll adds the system's programs and those in the bin folders on PATH.
func (n *Needs) AddAll() {
	for _, prefix := range []string{"/", "/usr", "/usr/local"} {
		n.grantIn(prefix, startable, "bin", "sbin", "lib", "lib64", "libexec", "include", "share")
	}
	for _, folder := range n.Folders() {
		n.Path = appendNew(n.Path, folder)
		if base := filepath.Base(folder); base == "bin" || base == "sbin" {
			n.grant(startable, folder)
			n.addPrefix(filepath.Dir(folder), startable)
		}
	}
	for _, name := range []string{"python3", "node", "git", "go", "perl"} {
		if path, err := n.Find(name); err == nil {
			n.Add(path)
		}
	}
}

// addInstallation grants the library folders that came with a program, and never the folder that holds them.
func (n *Needs) addInstallation(resolved string) {
	if before, _, found := strings.Cut(resolved, "/node_modules/"); found {
		n.grant(stage.Load, before+"/node_modules")
	}
	if filepath.Base(filepath.Dir(resolved)) != "bin" {
		return
	}
	prefix, name := filepath.Dir(filepath.Dir(resolved)), family(resolved)
	if name == "git" {
		n.grantIn(prefix, startable, "lib/git-core", "libexec/git-core")
		n.Env = appendNew(n.Env, "GIT_CONFIG_NOSYSTEM=1")
	}
	if !isSystem(prefix) {
		n.addPrefix(prefix, stage.Load)
		return
	}
	ofFamily := func(entry string) bool { return family(entry) == name }
	n.grant(stage.Load, entriesOf("/usr/lib", ofFamily)...)
	if name == "python" || name == "perl" {
		n.grant(stage.Read, entriesOf("/etc", ofFamily)...)
	}
}

func (n *Needs) addPrefix(prefix string, rights stage.Right) {
	if isSystem(prefix) || workdir.Within(n.Home, prefix) || workdir.Within(n.Project, prefix) {
		return
	}
	n.grantIn(prefix, rights, "lib", "lib64", "libexec")
	switch before, _, brewed := strings.Cut(prefix, "/Cellar/"); {
	case brewed:
		n.grantIn(before, stage.Load, "Cellar", "opt", "lib", "share")
	case workdir.Within(prefix, "/nix/store"):
		n.grant(rights, "/nix/store")
	case exists(prefix, "conda-meta"):
		n.grantIn(prefix, stage.Read, "share", "etc/fonts", "ssl/cacert.pem", "ssl/cert.pem", "ssl/openssl.cnf")
	case exists(prefix, "pkg/tool") && exists(prefix, "src/runtime"):
		n.grant(startable, prefix) // a Go toolchain
	}
}

// addPython adds a virtual environment and the Python behind it, or else the user's own packages.
func (n *Needs) addPython(path string) {
	n.Env = appendNew(n.Env, "PYTHONUNBUFFERED=1")
	venv := filepath.Dir(filepath.Dir(path))
	settings, err := textfile.Read(filepath.Join(venv, "pyvenv.cfg"), 1<<16)
	if err != nil {
		base := filepath.Join(n.Home, ".local")
		for _, folder := range entriesOf(filepath.Join(base, "lib"), func(name string) bool { return family(name) == "python" }) {
			n.grantIn(folder, stage.Load, "site-packages")
			n.Env = appendNew(n.Env, "PYTHONUSERBASE="+base)
		}
		return
	}
	n.Environments = appendNew(n.Environments, venv)
	n.grantIn(venv, stage.Load, "pyvenv.cfg", "lib", "lib64")
	for line := range strings.Lines(string(settings)) {
		if key, home, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			if base, err := filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(home), "python3")); err == nil && filepath.IsAbs(base) {
				n.addInstallation(base)
			}
		}
	}
}

// family is a program's name without its version or variant: python for python3.12, git for git-core.
func family(path string) string {
	name := filepath.Base(path)
	if end := strings.IndexAny(name, "0123456789-_."); end > 0 {
		return name[:end]
	}
	return name
}

func isSystem(prefix string) bool { return prefix == "/" || prefix == "/usr" || prefix == "/usr/local" }

func exists(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}

func entriesOf(folder string, wanted func(name string) bool) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if wanted(entry.Name()) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
