package escape

import "testing"

func TestLineEscapesOnlyWhatCouldDeceive(t *testing.T) {
	for text, want := range map[string]string{
		"caf\u00e9 \u0645\u06cc\u200c\u0634": "caf\u00e9 \u0645\u06cc\u200c\u0634",
		"a\x1b[2Jb\r\n":                      `a\x1b[2Jb\r\n`,
		"a\u202eb\U000E0041\u009b":           `a\u202eb\U000e0041\u009b`,
		"a\xffb":                             `a\ufffdb`,
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
	if got, want := Text("a\tb\x07\nc"), "a\tb\\a\nc"; got != want {
		t.Errorf("Text = %q, want %q", got, want)
	}
}

func TestShellWord(t *testing.T) {
	for text, want := range map[string]string{"a/b-c.md": "a/b-c.md", "": "''", "a b": "'a b'", "$(x)'": `'$(x)'\'''`} {
		if got := ShellWord(text); got != want {
			t.Errorf("ShellWord(%q) = %s, want %s", text, got, want)
		}
	}
}
