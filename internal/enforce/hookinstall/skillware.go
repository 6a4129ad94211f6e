package hookinstall

import (
	"bytes"
	_ "embed" // for the guard's source
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

//go:embed skillvisa_guard.py
var guardSource []byte

const (
	guardModule = "skillvisa_guard.py"
	// Python runs the lines of a .pth file that begin with "import" whenever it starts.
	guardStarter = "skillvisa_guard.pth"
	starterHead  = "import skillvisa_guard; skillvisa_guard.install(["
	starterTail  = "])"
)

// SitePackages finds where a Python environment keeps its packages, without starting Python.
// The environment is given by its folder, its interpreter, or that folder of packages itself.
func SitePackages(environment string) (string, error) {
	info, err := os.Stat(environment)
	if err != nil {
		return "", fmt.Errorf("there is no Python environment at %s", environment)
	}
	prefix := environment
	if !info.IsDir() {
		// The interpreter of a virtual environment is a link that leads out of it, so it is not followed.
		if prefix = filepath.Dir(environment); slices.Contains([]string{"bin", "Scripts"}, filepath.Base(prefix)) {
			prefix = filepath.Dir(prefix)
		}
	}
	if name := filepath.Base(prefix); name == "site-packages" || name == "dist-packages" {
		return workdir.Real(prefix), nil
	}
	var found []string
	for _, pattern := range []string{"lib/*/site-packages", "lib64/*/site-packages", "Lib/site-packages"} {
		matches, _ := fs.Glob(os.DirFS(prefix), pattern)
		for _, match := range matches {
			if site := workdir.Real(filepath.Join(prefix, match)); !slices.Contains(found, site) {
				found = append(found, site)
			}
		}
	}
	if len(found) != 1 {
		return "", fmt.Errorf("%s holds %d site-packages folders; name the one that Python uses with --env", environment, len(found))
	}
	return found[0], nil
}

// InstallGuard plans to put the Skillware guard into a folder of packages.
func InstallGuard(site string, command Command) (*Plan, error) {
	plan := &Plan{Target: site, Note: "Python programs that are already running stay unguarded until they restart."}
	// The module comes first, so that Python never finds a starter without it.
	if err := plan.set(guardModule, guardSource); err != nil {
		return nil, err
	}
	return plan, plan.set(guardStarter, starter(command))
}

// UninstallGuard plans to take the guard out.
func UninstallGuard(site string) (*Plan, error) {
	plan := &Plan{Target: site}
	cached, _ := fs.Glob(os.DirFS(site), "__pycache__/skillvisa_guard.*.pyc")
	for _, name := range append([]string{guardStarter, guardModule}, cached...) {
		if err := plan.set(name, nil); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func (p *Plan) set(name string, content []byte) error {
	path := filepath.Join(p.Target, name)
	before, err := readIfThere(path)
	if err == nil && (!bytes.Equal(before, content) || (before == nil) != (content == nil)) {
		p.Changes = append(p.Changes, Change{Path: path, Before: before, After: content, perm: 0o644})
	}
	return err
}

// starter is in ASCII, since Python reads a .pth file in the locale's encoding. Go's escapes are Python's too.
func starter(command Command) []byte {
	argv := command.Argv()
	for i, word := range argv {
		argv[i] = strconv.QuoteToASCII(word)
	}
	return []byte(starterHead + strings.Join(argv, ", ") + starterTail + "\n")
}

func parseStarter(content []byte) (Command, bool) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(string(content)), starterHead)
	var argv []string
	for ok && rest != starterTail {
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			return Command{}, false
		}
		word, _ := strconv.Unquote(quoted)
		argv, rest = append(argv, word), strings.TrimPrefix(rest[len(quoted):], ", ")
	}
	return commandFrom(argv)
}
