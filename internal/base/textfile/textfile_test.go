package textfile

import (
	"io"
	"strings"
	"testing"
)

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	const want = "a😀"
	for saved, name := range map[string]string{
		want:                            "utf-8",
		"\xef\xbb\xbf" + want:           "utf-8",
		"\xff\xfea\x00\x3d\xd8\x00\xde": "utf-16le",
		"\xfe\xff\x00a\xd8\x3d\xde\x00": "utf-16be",
	} {
		if text, encoding := Decode([]byte(saved)); string(text) != want || encoding != name {
			t.Errorf("Decode(%q) = %q, %s", saved, text, encoding)
		}
		if text, err := io.ReadAll(NewReader(strings.NewReader(saved))); string(text) != want || err != nil {
			t.Errorf("NewReader(%q) gave %q, %v", saved, text, err)
		}
	}
}
