package escape

import (
	"encoding/json"
	"testing"
)

func TestJSONEscapesHiddenTextAndKeepsTheValue(t *testing.T) {
	for text, want := range map[string]string{
		"café 技能":            `"café 技能"`,
		"a\x1b[2Jb\u009b2J":  `"a\u001b[2Jb\u009b2J"`,
		"\u202egpj.exe\x7f":  `"\u202egpj.exe\u007f"`,
		"tag\U000e0041 \\ x": `"tag\udb40\udc41 \\ x"`,
	} {
		encoded, _ := json.Marshal(text)
		got := JSON(encoded)
		var decoded string
		if err := json.Unmarshal(got, &decoded); err != nil || decoded != text || string(got) != want {
			t.Errorf("JSON(%q) = %s, which decodes to %q (%v); want %s", text, got, decoded, err, want)
		}
	}
}
