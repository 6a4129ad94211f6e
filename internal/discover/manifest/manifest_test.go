package manifest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/skillvisa/skillvisa/audit/facts"
)

func parseSkill(text string) *Parsed { return Parse("SKILL.md", AgentSkills, []byte(text)) }

func withKeys(keys string) *Parsed { return parseSkill("---\nname: lint\n" + keys + "\n---\nBody\n") }

func codes(p *Parsed) string {
	var all []string
	for _, problem := range p.Problems {
		all = append(all, problem.Code)
	}
	return strings.Join(all, " ")
}

func asUTF16(text string) string {
	encoded := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestWaysOfSavingGiveTheSameFacts(t *testing.T) {
	const clean = "---\nname: lint\ndescription: |\n  Prüft --- alles.\nallow-net: a.example\n---\nBody\n"
	want := parseSkill(clean)
	if want.Manifest.Description != "Prüft --- alles.\n" || codes(want) != "" {
		t.Fatalf("%+v", want)
	}
	for name, text := range map[string]string{
		"byte-order mark":      "\ufeff" + clean,
		"CRLF":                 strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                   strings.ReplaceAll(clean, "\n", "\r"),
		"spaces after fences":  strings.ReplaceAll(clean, "---\n", "--- \t\n"),
		"ends at the fence":    strings.TrimSuffix(clean, "\nBody\n"),
		"UTF-16":               asUTF16(strings.ReplaceAll(clean, "\n", "\r\n")),
		"a body past 1 MiB":    clean + strings.Repeat("x", 2<<20),
		"a rule in the body":   clean + "---\nname: other\n---\n",
		"spaces before colons": strings.ReplaceAll(clean, "name:", "name :"),
	} {
		got := parseSkill(text)
		if wantEncoding := map[bool]string{true: "utf-16le", false: "utf-8"}[name == "UTF-16"]; got.Manifest.Encoding != wantEncoding {
			t.Errorf("%s: encoding %s", name, got.Manifest.Encoding)
		}
		if got.Manifest.Encoding = "utf-8"; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestFields(t *testing.T) {
	description := func(p *Parsed) any { return p.Manifest.Description }
	extra := func(p *Parsed) any { return p.Manifest.Extra }
	tools := func(p *Parsed) any { return p.Manifest.AllowedTools }
	variables := func(p *Parsed) any { return p.Manifest.EnvVars }
	clauses := func(p *Parsed) any { return p.Manifest.Constitution }
	net := func(p *Parsed) any { return p.Declared.Net }
	for _, c := range []struct {
		keys        string
		field       func(*Parsed) any
		want, codes string
	}{
		{"description: Use when: the build fails\nlicense: MIT", description, `"Use when: the build fails"`, codeRepaired},
		{"description: Use when: it\n  goes on", description, `"Use when: it goes on"`, codeRepaired},
		{"argument-hint: [file] and more", extra, `{"argument-hint":"[file] and more"}`, codeRepaired},
		{"metadata:\n  note: a: b\n  n: 2", extra, `{"metadata":{"n":2,"note":"a: b"}}`, codeRepaired},
		{"description: >-\n  one\n  two", description, `"one two"`, ""},
		{"description: [a, b]", description, `""`, codeField},
		{"description: [never closed", description, `""`, codeUnreadable},
		{`metadata: {"a": {"b": [1, true]},}`, extra, `{"metadata":{"a":{"b":[1,true]}}}`, ""},
		{"metadata: {version: 1.10, odd: .nan, day: 2027-01-02}", extra, `{"metadata":{"day":"2027-01-02","odd":".nan","version":"1.10"}}`, ""},
		{"version: 1.10", func(p *Parsed) any { return p.Manifest.Version }, `"1.10"`, ""},
		{"tier: bundled", extra, `{"tier":"bundled"}`, ""},
		{"allowed-tools: Read Bash(git add:*), Grep", tools, `["Read","Bash(git add:*)","Grep"]`, ""},
		{"allowed-tools: [Read, 'Bash(a, b)']", tools, `["Read","Bash(a, b)"]`, ""},
		{"allowed-tools: Read\nallowed-tools: Read Bash", tools, `["Read"]`, codeDuplicate},
		{"env_vars: {A: {required: yes}, B: text}", variables, `[{"name":"A","required":true},{"name":"B","required":false}]`, ""},
		{"env_vars: [A, {name: B, required: true}]", variables, `[{"name":"A","required":false},{"name":"B","required":true}]`, ""},
		{"env_vars: [A=secret]", variables, `null`, codeField},
		{"constitution: |\n  1. One\n     - and more\n  2) Two", clauses, `["One - and more","Two"]`, ""},
		{"constitution:\n- One\n- PRIVACY: keep nothing", clauses, `["One","PRIVACY: keep nothing"]`, ""},
		{"requirements: ['web3[x] >=6']", func(p *Parsed) any { return p.Manifest.Requirements[0].Name }, `"web3"`, ""},
		{"allow-net: API.example.com, *.b.example", net, `["api.example.com","b.example"]`, ""},
		{"allow-net: YES", net, `["*"]`, ""},
		{"allow-net: None", net, `null`, ""},
		{"metadata: {allow-net: a.example}", net, `["a.example"]`, ""},
		{"base: &b {allow-net: a.example}\n<<: *b", net, `["a.example"]`, ""},
		{"allow-net: no\nallow-net: yes", net, `null`, codeDuplicate},
		{"allow-net: yes\nmetadata: {allow-net: a.example}", net, `["a.example"]`, codeDuplicate},
		{"allow-net: https://a.example/x", net, `null`, codeField},
		{"allow-write: /etc, Project", func(p *Parsed) any { return p.Declared.Write }, `["project"]`, codeField},
		{"allow-env: A\nenv_vars: [B, A]", func(p *Parsed) any { return p.Declared.Env }, `["A","B"]`, ""},
	} {
		p := withKeys(c.keys)
		got, err := json.Marshal(c.field(p))
		if err != nil || string(got) != c.want || codes(p) != c.codes || p.Manifest.Name != "lint" {
			t.Errorf("%q: got %s with problems %v, %v; want %s with %q", c.keys, got, p.Problems, err, c.want, c.codes)
		}
	}
}

func TestOnlyAllowKeysMakeADeclaration(t *testing.T) {
	if d := withKeys("entry: run.py\nenv_vars: [A]").Declared; d.Present || d.Entry != "run.py" {
		t.Errorf("%+v", d)
	}
	if d := withKeys("allow-net: none").Declared; !d.Present {
		t.Errorf("%+v", d)
	}
}

func TestProblemsOfTheWholeFile(t *testing.T) {
	for text, want := range map[string]facts.Problem{
		"Just text\n":                              {Code: codeMissing, Line: 1},
		"# Title\n\n---\ntext\n":                   {Code: codeMissing, Line: 1},
		"---\ndescription: x\n---\n":               {Code: codeMissing, Line: 2},
		"---\nname: lint\n":                        {Code: codeUnreadable, Line: 1},
		"---\n- a list\n---\n":                     {Code: codeUnreadable, Line: 2},
		"<!-- a\nb -->\n\n---\nname: lint\n---\n":  {Code: codeRepaired, Line: 1},
		"---\nname: lint\nx: 1\ny: a: b\n---\n":    {Code: codeRepaired, Line: 4},
		"---\nname: lint\nx: 1\nname: evil\n---\n": {Code: codeDuplicate, Line: 4},
	} {
		if p := parseSkill(text); len(p.Problems) != 1 || p.Problems[0].Code != want.Code || p.Problems[0].Line != want.Line {
			t.Errorf("%q: got %+v, want %+v", text, p.Problems, want)
		}
	}
}

func TestLimitsFromBothSides(t *testing.T) {
	bomb := func(levels int) string {
		text := "a0: &a0 [x, x, x, x, x, x, x, x, x]"
		for i := 1; i < levels; i++ {
			text += fmt.Sprintf("\na%d: &a%d [%s]", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
		}
		return text
	}
	nested := func(levels int) string { return "a: " + strings.Repeat("[", levels) + strings.Repeat("]", levels) }
	padded := func(size int) string { return "a: " + strings.Repeat("x", size-len("name: lint\na: \n")) }
	for name, pair := range map[string][2]string{
		"aliases": {bomb(4), bomb(30)},
		"nesting": {nested(60), nested(70)},
		"parser":  {nested(60), nested(400_000)},
		"size":    {padded(maxBytes), padded(maxBytes + 1)},
		"cycle":   {"a: &a [b]\nc: *a", "a: &a [*a]"},
	} {
		if within, past := codes(withKeys(pair[0])), codes(withKeys(pair[1])); within != "" || past != codeLimit {
			t.Errorf("%s: %q within the limit, %q past it", name, within, past)
		}
	}
}

func checkInvariants(t *testing.T, content []byte) {
	t.Helper()
	for _, format := range []string{AgentSkills, Skillware} {
		if _, err := json.Marshal(Parse("f", format, content)); err != nil {
			t.Fatalf("%q: %v", content, err)
		}
	}
	if quick, ok := quickHeader(content); ok {
		if full, sound := fullHeader(content); sound && !reflect.DeepEqual(quick, full) || full.Name != "" && full.Name != quick.Name {
			t.Fatalf("%q: the quick header is %+v, the full one %+v", content, quick, full)
		}
	}
}

func TestShuffledLinesKeepTheInvariants(t *testing.T) {
	lines := []string{
		"name: a", `name: "b"`, `"name": c`, "  name: d", "description: some text", "description: >", "  more text", "x: 'open", "y: shut'",
		"z: [", "]", "- item", "# note", "", "<<: {name: e}", "? name", ": f", "metadata:", "  allow-net: yes", "---", "\tk: v", "r: &r [*r]",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		picked := []string{"---", "name: first"}
		for range random.IntN(6) {
			picked = append(picked, lines[random.IntN(len(lines))])
		}
		checkInvariants(t, []byte(strings.Join(slices.Concat(picked, []string{"---\n"}), "\n")))
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("---\nname: a\ndescription: b: c\nmetadata:\n  allow-net: [x] y\nenv_vars: {A: {required: true}}\n---\n"))
	f.Add([]byte("name: a\nconstitution: |\n  1. b\nrequirements: [c>=1]\nx: &x {k: v}\n<<: *x\n"))
	f.Fuzz(checkInvariants)
}

func TestLeadingBytesHideNoFrontmatter(t *testing.T) {
	for _, lead := range []string{"\xff\xfe", "\xfe\xff", "\x00", "\ufeff\ufeff", "\xff\xfe\x00\x00"} {
		for format, text := range map[string]string{
			AgentSkills: lead + "---\nname: lint\nallowed-tools: Bash\n---\n",
			Command:     "---\n" + lead + "a: b\nallowed-tools: Bash\n---\n",
			Skillware:   lead + "name: lint\nallowed-tools: Bash\n",
		} {
			if p := Parse("file", format, []byte(text)); len(p.Manifest.AllowedTools) != 1 || format != Command && len(p.Problems) == 0 {
				t.Errorf("%q gives the tools %q and the problems %q", text, p.Manifest.AllowedTools, codes(p))
			}
		}
	}
}

func TestProseBetweenRulesIsNotFrontmatter(t *testing.T) {
	const prose = "# Deploy\n\n---\n\n**Note**: ship it: now\nName: Ada\n\n---\n"
	if got := codes(Parse("deploy.md", Command, []byte(prose))); got != "" {
		t.Errorf("a command has the problems %s", got)
	}
	if p := parseSkill(prose); codes(p) != codeMissing || len(p.Manifest.Extra)+len(p.names) > 0 {
		t.Errorf("a skill: %+v", p)
	}
	if p := Parse("deploy.md", Command, []byte("# Deploy\n---\nallowed-tools: Bash\n---\n")); codes(p) != codeRepaired || len(p.Manifest.AllowedTools) != 1 {
		t.Errorf("a grant below a heading: %+v", p)
	}
}
