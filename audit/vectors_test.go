package audit_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestSkillwareResolvesAsItsLoaderDid(t *testing.T) {
	var cases []struct {
		Name, Cwd, Ask, Loads string
		Skills                []string
		Env, Files, Links     map[string]string
	}
	if err := json.Unmarshal(readFile(t, testkit.Vectors(t, "skillware-resolution.json")), &cases); err != nil || len(cases) != 28 {
		t.Fatalf("read %d cases: %v", len(cases), err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			top := testkit.Machine(t, map[string]string{"venv/lib/python3.11/site-packages/skillware/__init__.py": ""})
			fill := strings.NewReplacer("$T", top).Replace
			t.Setenv("VIRTUAL_ENV", filepath.Join(top, "venv"))
			for _, skill := range c.Skills {
				testkit.Write(t, top, map[string]string{skill + "/skill.py": "# " + skill, skill + "/manifest.yaml": "name: x"})
			}
			for name, content := range c.Files {
				testkit.Write(t, top, map[string]string{name: fill(content)})
			}
			for name, target := range c.Links {
				testkit.Link(t, top, name, filepath.Join(top, target))
			}
			for name, value := range c.Env {
				t.Setenv(name, fill(value))
			}
			for _, only := range []string{"", "skillware"} {
				skills, err := auditorIn(t, top, audit.Options{Dir: filepath.Join(top, c.Cwd), Harness: only}).Resolve(t.Context(), fill(c.Ask))
				if c.Loads == "" && errors.Is(err, audit.ErrNotFound) {
					continue
				}
				if err != nil || len(skills) != 1 || under(top, skills[0].Path) != c.Loads {
					t.Errorf("harness %q: got %+v, %v; want %s", only, skills, err, c.Loads)
				}
			}
		})
	}
}

func TestRealSkillwareManifests(t *testing.T) {
	files, _ := filepath.Glob(testkit.Vectors(t, "skillware-manifests", "*", "*", "manifest.yaml"))
	if len(files) != 16 {
		t.Fatalf("found %d manifests", len(files))
	}
	for _, file := range files {
		content := readFile(t, file)
		var want struct {
			Name, Constitution string
			EnvVars            map[string]struct{ Required bool } `yaml:"env_vars"`
		}
		if err := yaml.Unmarshal(content, &want); err != nil {
			t.Fatal(err)
		}
		top := testkit.Machine(t, map[string]string{"app/skills/" + want.Name + "/manifest.yaml": string(content), "app/skills/" + want.Name + "/skill.py": ""})
		skill := auditAll(t, auditorIn(t, top, audit.Options{}))[0]
		if skill.ID != want.Name || len(skill.Problems) > 0 || len(skill.Manifest.EnvVars) != len(want.EnvVars) {
			t.Errorf("%s: id %s, problems %v, variables %v", file, skill.ID, skill.Problems, skill.Manifest.EnvVars)
		}
		for _, variable := range skill.Manifest.EnvVars {
			if wanted, ok := want.EnvVars[variable.Name]; !ok || wanted.Required != variable.Required {
				t.Errorf("%s: variable %+v", file, variable)
			}
		}
		var clauses []string
		for _, clause := range regexp.MustCompile(`(?m)^\d+\. `).Split(want.Constitution, -1)[1:] {
			clauses = append(clauses, strings.Join(strings.Fields(clause), " "))
		}
		if !slices.Equal(skill.Manifest.Constitution, clauses) {
			t.Errorf("%s: clauses %q, want %q", file, skill.Manifest.Constitution, clauses)
		}
	}
}

func TestRealSkillsHaveTheDigestOfTheirSortedListing(t *testing.T) {
	corpus := testkit.Vectors(t, "nvidia", "skills")
	skills := auditAll(t, auditorIn(t, testkit.Machine(t, nil), audit.Options{}), corpus)
	if len(skills) != 100 {
		t.Fatalf("found %d skills", len(skills))
	}
	for _, skill := range skills {
		var lines []string
		err := fs.WalkDir(os.DirFS(skill.Path), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				lines = append(lines, fmt.Sprintf("%x  %s\n", sha256.Sum256(readFile(t, filepath.Join(skill.Path, path))), path))
			}
			return err
		})
		slices.SortFunc(lines, func(a, b string) int { return strings.Compare(a[66:], b[66:]) })
		want := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(lines, ""))))
		if err != nil || skill.Digest != want || skill.Tier != "external" || len(skill.Problems) > 0 {
			t.Errorf("%s: digest %s, want %s; tier %s; problems %v; %v", skill.ID, skill.Digest, want, skill.Tier, skill.Problems, err)
		}
	}
}
