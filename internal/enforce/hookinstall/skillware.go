package hookinstall

import (
	"cmp"
	_ "embed" // for the guard's source
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/python"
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

func (t Target) sitePackages() (string, error) {
	environment := cmp.Or(t.Environment, os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"))
	if environment == "" {
		return "", errors.New("no Python environment is active; name one with --env, as in --env .venv")
	}
	return SitePackages(t.Where.Abs(environment))
}

// pythonSites lists the active environment's folders of packages, and those of the project's usual environments.
func pythonSites(where workdir.Place) (sites []string) {
	found := python.Find(where.Dir, where.Home).ImportPath
	for _, name := range []string{".venv", "venv"} {
		if site, err := SitePackages(filepath.Join(where.Project, name)); err == nil {
			found = append(found, site)
		}
	}
	for _, site := range found {
		if site = workdir.Real(site); !slices.Contains(sites, site) {
			sites = append(sites, site)
		}
	}
	return sites
}

// installGuard plans to put the Skillware guard into the environment's folder of packages.
func (t Target) installGuard(command Command) (*Plan, error) {
	site, err := t.sitePackages()
	if err != nil {
		return nil, err
	}
	plan := &Plan{Target: site, Notes: []string{"Python programs that are already running stay unguarded until they restart."}}
	// The module comes first, so that Python never finds a starter without it.
	if err := plan.set(filepath.Join(site, guardModule), guardSource); err != nil {
		return nil, err
	}
	return plan, plan.set(filepath.Join(site, guardStarter), starter(command))
}

func (t Target) uninstallGuard() (*Plan, error) {
	site, err := t.sitePackages()
	if err != nil {
		return nil, err
	}
	plan := &Plan{Target: site}
	cached, _ := fs.Glob(os.DirFS(site), "__pycache__/skillvisa_guard.*.pyc")
	for _, name := range append([]string{guardStarter, guardModule}, cached...) {
		if err := plan.set(filepath.Join(site, name), nil); err != nil {
			return nil, err
		}
	}
	return plan, nil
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
