package pins

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func cliLockOf(version int, name, key, hash string) string {
	return fmt.Sprintf(`{"version":%d,"skills":{%q:{"source":"acme/kit","ref":"v2",%q:%q}}}`, version, name, key, hash)
}

func TestSkillsCLIVectors(t *testing.T) {
	read := func(name string) string {
		content, err := os.ReadFile(testkit.Vectors(t, "skills-cli", name))
		must(t, err)
		return string(content)
	}
	var vectors struct {
		Cases []struct {
			Name, InstalledCopyHash, DanishLocaleHash, ComputedHash, GitTreeID string
			Files                                                              []struct {
				Path, Symlink string
				Base64        []byte
			}
		}
	}
	must(t, json.Unmarshal([]byte(read("vectors.json")), &vectors))
	if len(vectors.Cases) != 4 {
		t.Fatalf("%d cases", len(vectors.Cases))
	}
	for _, c := range vectors.Cases {
		t.Run(c.Name, func(t *testing.T) {
			dir, below := testkit.Tree(t, nil), ".agents/skills/"+c.Name
			copied := files{}
			for _, file := range c.Files {
				if _, err := os.Stat(filepath.Join(dir, below, file.Path)); err == nil {
					t.Skip("this file system ignores letter case")
				}
				if file.Symlink != "" {
					testkit.Link(t, dir, below+"/"+file.Path, file.Symlink)
					continue
				}
				testkit.Write(t, dir, files{below + "/" + file.Path: string(file.Base64)})
				if filepath.Base(file.Path) != "metadata.json" && !strings.Contains(file.Path, "__pycache__") {
					copied[file.Path] = string(file.Base64)
				}
			}
			against := func(file, content, want string) {
				t.Helper()
				testkit.Write(t, dir, files{file: content})
				expect(t, collect(New(dir, "", nil), dir, below), want)
				must(t, os.Remove(filepath.Join(dir, file)))
			}
			against("skills-lock.json", read("skills-lock.json"), "skills-cli match")
			against(".agents/.skill-lock.json", read("global.skill-lock.json"), "skills-cli-global match")
			against(".agents/.skill-lock.json", cliLockOf(3, c.Name, "skillFolderHash", c.GitTreeID), "skills-cli-global match")
			if c.DanishLocaleHash != c.ComputedHash {
				against("skills-lock.json", cliLockOf(1, c.Name, "computedHash", c.DanishLocaleHash), "skills-cli mismatch")
			}

			for _, file := range c.Files {
				if file.Symlink != "" {
					copied[file.Path] = copied[file.Symlink]
				}
			}
			dir = testkit.Tree(t, under(below, copied))
			against("skills-lock.json", cliLockOf(1, c.Name, "computedHash", c.InstalledCopyHash), "skills-cli match")
		})
	}
}

func TestSkillsCLI(t *testing.T) {
	// In ICU order scripts/ comes before SKILL.md. The tree id is from git write-tree.
	folder := hashOf([]byte("scripts/run.py" + lint["scripts/run.py"] + "SKILL.md" + lint["SKILL.md"]))
	const treeID = "afd20b69d9977a990b34d5bd28599745f3265613"
	const global, state = ".agents/.skill-lock.json", "state/skills/.skill-lock.json"
	for name, c := range map[string]struct {
		file, record string
		present      files
		want         string
	}{
		"project":          {"skills-lock.json", cliLockOf(1, "My Lint!", "computedHash", folder), lint, "skills-cli match"},
		"edited":           {"skills-lock.json", cliLockOf(1, "my-lint", "computedHash", folder), with(lint, files{"SKILL.md": "x"}), "skills-cli mismatch: its hash"},
		"CRLF":             {"skills-lock.json", cliLockOf(1, "my-lint", "computedHash", folder), crlf(lint), "skills-cli mismatch: only line ends"},
		"unhashed folder":  {"skills-lock.json", cliLockOf(1, "my-lint", "computedHash", folder), with(lint, files{"node_modules/a.js": "x"}), "skills-cli match"},
		"tree id":          {global, cliLockOf(3, "my-lint", "skillFolderHash", treeID), lint, "skills-cli-global match"},
		"tree id, edited":  {global, cliLockOf(3, "my-lint", "skillFolderHash", treeID), with(lint, files{"b": "x"}), "skills-cli-global mismatch"},
		"XDG_STATE_HOME":   {state, cliLockOf(3, "my-lint", "skillFolderHash", folder), lint, "skills-cli-global match"},
		"nothing recorded": {global, cliLockOf(3, "my-lint", "skillFolderHash", ""), lint, "skills-cli-global unverifiable"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Tree(t, with(under(".agents/skills/my-lint", c.present), files{c.file: c.record}))
			pin := expect(t, collect(New(dir, filepath.Join(dir, "state"), nil), dir, ".agents/skills/my-lint"), c.want)
			if (pin.Caveat != "") != (pin.Status == Mismatch) || pin.Origin != "acme/kit#v2" {
				t.Errorf("got %+v", pin)
			}
		})
	}
}

func TestGlobalLockIsOnlyForCurrentVersionsAndUserRoots(t *testing.T) {
	for below, version := range map[string]int{"project/.agents/skills/lint": 3, ".agents/skills/lint": 2} {
		dir := testkit.Tree(t, with(under(below, lint), files{".agents/.skill-lock.json": cliLockOf(version, "lint", "skillFolderHash", "")}))
		if got := collect(New(dir, "", nil), dir, below); len(got) > 0 {
			t.Errorf("%s: %+v", below, got)
		}
	}
}

func TestGHMetadataIsOnlyAClaim(t *testing.T) {
	treeID := strings.Repeat("1", 40)
	dir := testkit.Tree(t, with(under(".claude/skills/lint", lint), files{".agents/.skill-lock.json": cliLockOf(3, "lint", "skillFolderHash", treeID)}))
	skill := &facts.Skill{Path: filepath.Join(dir, ".claude/skills/lint")}
	skill.Manifest.Extra = map[string]any{"metadata": map[string]any{"github-repo": "https://example.com/acme/kit", "github-ref": "v2", "github-tree-sha": treeID}}
	all := collectFor(New(dir, "", nil), skill)
	expect(t, all[:1], "skills-cli-global unverifiable: gh rewrites")
	if pin := expect(t, all[1:], "gh-skill unverifiable"); pin.Origin != "https://example.com/acme/kit#v2" || pin.Digest != treeID {
		t.Errorf("got %+v", pin)
	}
}

func apmLockOf(content files) string {
	text := "lockfile_version: \"1\"\ndependencies:\n  - repo_url: acme/kit\n    resolved_commit: abc\n    deployed_files: [.agents/skills/lint/, .agents/skills/lint/scripts]\n    deployed_file_hashes:\n"
	for name, hash := range hashes(under(".agents/skills/lint", content)) {
		text += fmt.Sprintf("      %s: sha256:%s\n", name, hash)
	}
	return text
}

func TestAPM(t *testing.T) {
	for name, c := range map[string]struct {
		record  string
		present files
		want    string
		weak    bool
	}{
		"untouched":   {apmLockOf(lint), lint, "apm match", false},
		"CRLF":        {apmLockOf(lint), crlf(lint), "apm match", false},
		"bare hashes": {strings.ReplaceAll(apmLockOf(lint), "sha256:", ""), lint, "apm match", false},
		"edited":      {apmLockOf(lint), with(lint, files{"SKILL.md": "x"}), "apm mismatch: changed SKILL.md", false},
		"removed":     {apmLockOf(lint), with(lint, files{"scripts/run.py": ""}), "apm mismatch: removed scripts/run.py", false},
		"binary CRLF": {apmLockOf(files{"SKILL.md": "\x00\n"}), files{"SKILL.md": "\x00\r\n"}, "apm mismatch: changed SKILL.md", false},
		"added":       {apmLockOf(lint), with(lint, files{"a.sh": "x"}), "apm mismatch: added a.sh", true},
		"no hashes":   {apmLockOf(nil), lint, "apm unverifiable", false},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Tree(t, with(under(".agents/skills/lint", c.present), files{"apm.lock.yaml": c.record, ".agents/skills/lint2/SKILL.md": "x"}))
			records := New("", "", nil)
			if pin := expect(t, collect(records, dir, ".agents/skills/lint"), c.want); (pin.Caveat != "") != c.weak || pin.Origin != "acme/kit#abc" {
				t.Errorf("got %+v", pin)
			}
			if got := collect(records, dir, ".agents/skills/lint2"); len(got) > 0 {
				t.Errorf("a neighbour has the pins %+v", got)
			}
		})
	}
}

func wheelRecordOf(content files) string {
	text := "skills/cat/good/__pycache__/skill.cpython-311.pyc,,\r\n../../../bin/skillware,sha256=x,1\r\n"
	for name, data := range content {
		sum := sha256.Sum256([]byte(data))
		text += fmt.Sprintf("%q,sha256=%s,%d\r\n", name, base64.RawURLEncoding.EncodeToString(sum[:]), len(data))
	}
	return text
}

func TestWheel(t *testing.T) {
	shipped := files{"skills/cat/__init__.py": "#", "skills/cat/good/skill.py": "a", "skills/cat/good/a,b.md": "b", "skills/cat/edited/skill.py": "c"}
	const record = "skillware-0.5.0.dist-info/RECORD"
	dir := testkit.Tree(t, with(shipped, files{
		"skillware/__init__.py": "#", record: wheelRecordOf(shipped),
		"skillware-extras-1.0.dist-info/RECORD": wheelRecordOf(files{"skills/cat/dropped/skill.py": "d"}), "skills/cat/dropped/skill.py": "d",
		"skills/cat/good/__pycache__/skill.cpython-311.pyc": "cache", "skills/cat/edited/skill.py": "edited", "skills/cat/edited/more.py": "x",
	}))
	records, root := New("", "", nil), filepath.Join(dir, "skills")
	expect(t, collect(records, root, "cat/good"), "wheel match")
	expect(t, collect(records, root, "cat/edited"), "wheel mismatch: added more.py; changed skill.py")
	expect(t, collect(records, root, "cat/dropped"), "wheel unverifiable: Skillware did not ship it")
	for id, want := range map[string]bool{"cat/good": false, "cat/edited": false, "cat/dropped": true, "cat": true} {
		if got := records.Foreign(root, filepath.Join(root, id)); got != want {
			t.Errorf("Foreign(%s) is %v", id, got)
		}
	}

	testkit.Write(t, dir, files{record: "skills/cat/good/skill.py,md5=abc,1\n"})
	if pin := expect(t, collect(New("", "", nil), root, "cat/good"), "wheel unverifiable: "+filepath.Join(dir, record)); !pin.Corrupt {
		t.Error("a corrupt RECORD is not marked so")
	}
}

func FuzzOtherToolsRecords(f *testing.F) {
	f.Add(apmLockOf(lint))
	f.Add(wheelRecordOf(under("skills/lint", lint)))
	f.Add(cliLockOf(3, "Lint", "skillFolderHash", ""))
	f.Fuzz(func(t *testing.T, content string) {
		if table, err := parseWheelRecord([]byte(content)); err == nil {
			for name, hash := range table.below("skills") {
				if len(hash) != 64 {
					t.Fatalf("%q has the hash %q", name, hash)
				}
			}
		}
		if stored, err := parseAPMLock([]byte(content)); err == nil && len(stored.origins) != len(stored.files.paths) {
			t.Fatal("a deployed file has no origin entry")
		}
		if stored, err := parseCLILock("lock", []byte(content)); err == nil {
			for folder := range stored.entries {
				if strings.ContainsAny(folder, `/\`) || folder[0] == '.' {
					t.Fatalf("the folder %q is not a plain name", folder)
				}
			}
		}
	})
}
