package gitrepo

import (
	"strings"
	"testing"
)

func TestConfigIsReadAsGitReadsIt(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	for _, text := range []string{
		"[remote \"Origin\"]\n\tURL = a b  ; comment\n", "\uFEFF[a]\r\nb = c\r\n", "[Remote.Origin] url=x", "[a]\nb = caf\xe9",
		`[a "x\"\\\y]"]b = " c;#"d\t\n\\\"`, "[a]\nb = c \\\n d\n# e \\\nf=g", "[a]\nb\nc =\nd = \"\" e \"\"", "[a]b=c\\",
		"[a", "[]", "[a \"b]\nc=d", "[a \"b\" ]", "[a]\nb c", "[a]\n= c", "[a]\nb = \"c\nd=e", `[a]b = c\d`, "[a]\n\x00",
	} {
		w.write("config", text)
		out, gitErr := w.command("", "config --file config --list").Output()
		var got string
		err := parseConfig(text, func(section, name, key, value string) error {
			got += strings.TrimSuffix(section+"."+name, ".") + "." + key + strings.TrimSuffix("="+value, "=") + "\n"
			return nil
		})
		if want := strings.ReplaceAll(string(out), "=\n", "\n"); got != want || (err == nil) != (gitErr == nil) {
			t.Errorf("%q: got %q, %v; git gives %q, %v", text, got, err, want, gitErr)
		}
	}
}
