package keyless

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
)

func TestReadToken(t *testing.T) {
	token := testsign.Token(workflow)
	dir := testkit.Tree(t, map[string]string{"token": "\ufeff" + token + "\r\n", "reply": `{"value": "` + token + `"}`, "empty": ""})
	for _, source := range []string{token, "-", filepath.Join(dir, "token")} {
		if got, err := ReadToken(source, strings.NewReader(token+"\n")); got != token || err != nil {
			t.Errorf("from %s: got %q, %v", source, got, err)
		}
	}
	for _, source := range []string{token + ".x", "-", dir, filepath.Join(dir, "reply"), filepath.Join(dir, "empty"), "no.such.file"} {
		if _, err := ReadToken(source, strings.NewReader("null\n")); err == nil || strings.Contains(err.Error(), token) {
			t.Errorf("from %s: got %v, want an error without the token", source, err)
		}
	}
}
