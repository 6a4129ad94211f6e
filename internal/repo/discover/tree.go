package discover

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/collect/origin/gitrepo"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
)

const (
	maxFileBytes = 1 << 20
	maxFolders   = 100_000
	maxDepth     = 64
)

const lockNames = "uv.lock poetry.lock pdm.lock Cargo.lock package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb"

const manifestNames = "package.json pnpm-workspace.yaml go.mod pyproject.toml Cargo.toml " + makefileNames + " " + taskfileNames + " " + justfileNames

// tree lists the part of a repository that is its own source, which is the same on every checkout.
type tree struct {
	root string
	// folders may hold components. Parents come before their children.
	folders []string
	// names holds the sorted entries of each folder that was entered, less those that git ignores.
	names    map[string][]string
	ignored  map[string]bool
	problems []facts.Problem
	repos    gitrepo.Cache
}

// foreign reports whether a folder of this name holds installed or generated files.
func foreign(name string) bool {
	return oneOf(name, ".git .hg .svn .cache .tox .nox .yarn node_modules bower_components site-packages __pycache__")
}

// SetAside reports whether a folder holds test data or others' code, whose manifests define
// no command of the repository unless a workspace lists them.
func SetAside(dir string) bool {
	return dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return name[0] == '.' || foreign(name) ||
			oneOf(name, "testdata test-data test_data sample-data sample_data test-fixtures test_fixtures fixtures fixture __fixtures__ __tests__ vendor third_party third-party")
	})
}

func walk(root string) (*tree, error) {
	t := &tree{root: root, names: map[string][]string{}, ignored: map[string]bool{}}
	defer t.repos.Close()
	return t, t.enter(".", nil, 0)
}

func (t *tree) enter(dir string, ignores ignoreRules, depth int) error {
	if len(t.folders) >= maxFolders || depth > maxDepth {
		return fmt.Errorf("%s is past the limit of %d folders or %d levels at %s; list generated folders in .gitignore",
			t.root, maxFolders, maxDepth, dir)
	}
	entries, err := os.ReadDir(filepath.Join(t.root, filepath.FromSlash(dir)))
	if err != nil {
		if dir == "." {
			return err
		}
		t.problems = append(t.problems, unreadable(dir+"/", 0, "cannot be read: "+safefs.Cause(err).Error()))
		return nil
	}
	for _, entry := range entries {
		// These mark another repository, a Python environment and a build cache.
		if dir != "." && oneOf(entry.Name(), ".git pyvenv.cfg CACHEDIR.TAG") {
			return nil
		}
		if entry.Name() == ".gitignore" {
			text, _ := t.read(path.Join(dir, ".gitignore")) // Without it, more is read rather than less.
			ignores = ignores.with(dir, text)
		}
	}
	t.folders = append(t.folders, dir)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if _, err := repopath.Clean(name); err != nil || foreign(entry.Name()) {
			continue
		}
		if ignores.match(name, entry.IsDir()) && !t.committedAnyway(name) {
			t.ignored[name] = !entry.IsDir()
			continue
		}
		if !entry.IsDir() || !oneOf(entry.Name(), manifestNames) {
			t.names[dir] = append(t.names[dir], entry.Name())
		}
		if entry.IsDir() {
			if err := t.enter(name, ignores, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// committedAnyway reports whether an ignored name is a lock file or a manifest that every checkout has all the same.
func (t *tree) committedAnyway(name string) bool {
	if !oneOf(path.Base(name), lockNames+" "+manifestNames) {
		return false
	}
	root := workdir.Real(t.root)
	repo := t.repos.Enclosing(root)
	return repo != nil && repo.Tracks(filepath.Join(root, filepath.FromSlash(name)))
}

// holdsTests reports whether unittest could find a test below a folder, which may hold only sample data.
func (t *tree) holdsTests(dir string) bool {
	return dir != "" && slices.ContainsFunc(t.names[dir], func(name string) bool {
		return strings.HasPrefix(name, "test") && path.Ext(name) == ".py" || !SetAside(name) && t.holdsTests(path.Join(dir, name))
	})
}

func (t *tree) has(name string) bool {
	_, found := slices.BinarySearch(t.names[path.Dir(name)], path.Base(name))
	return found
}

// first returns the first of the space-separated names that is in dir, or "".
func (t *tree) first(dir, names string) string {
	for name := range strings.FieldsSeq(names) {
		if file := path.Join(dir, name); t.has(file) {
			return file
		}
	}
	return ""
}

// glob lists the entries that a pattern matches. Only its last part may hold wildcards.
func (t *tree) glob(pattern string) []string {
	var files []string
	for _, name := range t.names[path.Dir(pattern)] {
		if matched, _ := path.Match(path.Base(pattern), name); matched {
			files = append(files, path.Join(path.Dir(pattern), name))
		}
	}
	return files
}

// read returns a file's text as UTF-8 with Unix line ends, so that evidence is the same on every checkout.
func (t *tree) read(file string) (string, error) {
	resolved, err := repopath.Real(t.root, file)
	if err != nil {
		return "", err
	}
	content, err := textfile.Read(resolved, maxFileBytes)
	return string(textfile.UnixLines(content)), safefs.Cause(err)
}

// isScript reports whether a file of any size starts as text does.
func (t *tree) isScript(file string) bool {
	head, err := safefs.ReadHead(filepath.Join(t.root, filepath.FromSlash(file)), 512)
	return err != nil || !slices.Contains(head, 0)
}

// HasManifest reports whether a folder on disk would be a component.
func HasManifest(dir string) bool {
	return slices.ContainsFunc(strings.Fields(manifestNames), func(name string) bool {
		info, err := os.Lstat(filepath.Join(dir, name))
		return err == nil && !info.IsDir()
	})
}
