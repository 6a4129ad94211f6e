package manifest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestEveryReadingOfTheNameIsKept(t *testing.T) {
	for text, want := range map[string]string{
		"---\nname: y\nk: !tag v\nm:\n  NAME : 'x'\n---\n":   "x",
		"---\nname: x---z\n---\n":                            "x",
		"---\n{\"name\": x}\n---z\n---\n":                    "x",
		"---\nname: \"\\x78\"\n---z\n":                       "x",
		"---\nname: y\n---\u00a0\nname: x\n---\n":            "x",
		"---\nname: y\nd: a\r---\rb\nname: x\n---\n":         "x",
		"---\nname: [x]\n---\n":                              "x",
		"---\nname: 0x10\n---\n":                             "16",
		"---\nname: y\nnamespace: x\n---\nname: x\n---\n":    "y",
		"---\r\nname: y\r\n--- \t\r\nname: x\r\n---\r\nbody": "y",
	} {
		text = strings.Replace(text, "\n---", "\ndescription: Does a thing.\n---", 1)
		file := filepath.Join(testkit.Tree(t, map[string]string{"SKILL.md": text}), "SKILL.md")
		header := ReadHeader(file)
		if names := slices.Concat([]string{header.Name}, header.OtherNames); !slices.Contains(names, want) || IsSound(file) != (want == "y") {
			t.Errorf("%q: got %q (sound: %v), want %s", text, names, IsSound(file), want)
		}
	}
}

func TestGrantsBeforeALooseFenceAreSeen(t *testing.T) {
	for text, want := range map[string]int{"---\nallowed-tools: Bash\n--- end\n": 1, "---\nallowed-tools: Bash\n": 0} {
		parsed := Parse("SKILL.md", AgentSkills, []byte(text))
		if len(parsed.Manifest.AllowedTools) != want || parsed.Problems[0].Code != codeUnreadable {
			t.Errorf("%q: got %+v", text, parsed)
		}
	}
}
