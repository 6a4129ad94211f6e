package shelltext

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/escape"
)

func TestVectorsConvertsPlainCommands(t *testing.T) {
	for text, want := range map[string][]Call{
		"go test ./...":                    {{[]string{"go", "test", "./..."}, 1}},
		`pytest -k "a && b" 'x|y' "" a\ b`: {{[]string{"pytest", "-k", "a && b", "x|y", "", "a b"}, 1}},
		`echo "\$HOME \n" {}`:              {{[]string{"echo", `$HOME \n`, "{}"}, 1}},
		"pip install -e .[dev]":            {{[]string{"pip", "install", "-e", ".[dev]"}, 1}},
		"# why\nnpm ci\n\nnpm \\\n  test":  {{[]string{"npm", "ci"}, 2}, {[]string{"npm", "test"}, 4}},
	} {
		if got, err := Vectors(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Vectors(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestVectorsRefusesWhatNeedsAShell(t *testing.T) {
	for text, feature := range map[string]string{
		"a | b": "a pipe", "a |& b": "a pipe", "a && b": "&&", "a || b": "||", "a; b": ";", "a &": "&",
		"a > b": "redirection", "a 2>&1": "redirection", "a <<END\nx\nEND": "redirection", "> b": "redirection",
		"a $(b)": "substitution", "a `b`": "substitution", `a "$B"`: "substitution", "a <(b)": "substitution", "a $((1+1))": "substitution",
		"A=1 b": "assignment", "A=1": "assignment", "a *.go": "pattern", "a ~/b": "pattern", "a {b,c}": "brace", "a $'\\n'": "quoting",
		"(a)": "shell syntax", "! a": "shell syntax", "if a; then b; fi": "shell syntax", "export A=1\nb": "shell syntax",
		"cd web\nnpm test": "cd", "npm ci\nnpm test | tee log": "a pipe", `a "b`: "not valid",
		strings.Repeat("(", 1<<20): "too many brackets",
	} {
		if got, err := Vectors(text); got != nil || err == nil || !strings.Contains(err.Error(), feature) {
			t.Errorf("Vectors(%.30q) = %v, %v; want an error with %q", text, got, err, feature)
		}
	}
}

func TestCallsFindsNestedPrograms(t *testing.T) {
	var programs []string
	for _, call := range Calls("A=1 one | two $(three)\nif x; then c'ur'l; fi\n$TOOL run") {
		programs = append(programs, call.Words[0])
	}
	if want := []string{"one", "two", "three", "x", "curl", Unknown}; !slices.Equal(programs, want) {
		t.Errorf("got %q, want %q", programs, want)
	}
	if calls := Calls(`broken "`); len(calls) != 1 || calls[0].Words[0] != Unknown {
		t.Errorf("text that does not parse gives %v", calls)
	}
}

func TestQuotedWordsComeBackUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("ab \t\n'\"\\$`|&;<>(){}*?[]~#=!é")
	for range 2000 {
		word := make([]rune, random.IntN(8))
		for i := range word {
			word[i] = alphabet[random.IntN(len(alphabet))]
		}
		calls, err := Vectors("run " + escape.ShellWord(string(word)))
		if err != nil || !slices.Equal(calls[0].Words, []string{"run", string(word)}) {
			t.Fatalf("%q came back as %v, %v", string(word), calls, err)
		}
	}
}

func FuzzVectors(f *testing.F) {
	for _, seed := range []string{"a b", "a 'b' \"c\"\nd", "a | b", "a $(b)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		all := Calls(text)
		if vectors, err := Vectors(text); err == nil && !reflect.DeepEqual(vectors, all) {
			t.Errorf("%q converts to %v, but calls %v", text, vectors, all)
		}
	})
}
