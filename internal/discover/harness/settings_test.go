package harness

import (
	"fmt"
	"strings"
	"testing"
)

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": "//"}`: "map[a://] <nil>",
		"// caf\xe9\r\n{\"a\": [1,/**/],} // end": "map[a:[1]] <nil>",
		"\n// nothing yet":                        "map[] <nil>",
		"// fine\n{\n\"a\" 1}":                    "map[] s.json:3: not valid JSON",
		"// fine\n[]":                             "map[] s.json:2: the document cannot be a JSON array",
		strings.Repeat("[", 100_000):              "map[] s.json:2: not valid JSON",
		strings.Repeat("[", maxSettingsBytes):     "map[] s.json: past the limit",
	} {
		var value map[string]any
		err := decodeJSON("s.json", []byte(text), &value)
		if got := fmt.Sprint(value, err); !strings.HasPrefix(got, want) {
			t.Errorf("%.40q: got %s, want %s", text, got, want)
		}
	}
}
