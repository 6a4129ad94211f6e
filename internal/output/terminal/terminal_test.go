package terminal

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

func TestTableFitsAndLosesNothing(t *testing.T) {
	pieces := []string{"a", "skill", "/", "日本語", "é", "-", "very-long-word-without-a-break"}
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		var cell, out strings.Builder
		for range 1 + random.IntN(30) {
			cell.WriteString(pieces[random.IntN(len(pieces))])
		}
		p := &Printer{w: &out, width: 20 + random.IntN(60)}
		p.Table([]string{"", ""}, [][]string{{"deny", cell.String()}})
		for line := range strings.Lines(out.String()) {
			if displayWidth(strings.TrimSuffix(line, "\n")) > p.width {
				t.Fatalf("%q is wider than %d", line, p.width)
			}
		}
		if got := strings.Join(strings.Fields(out.String()), ""); got != "deny"+cell.String() {
			t.Fatalf("%q became %q", cell.String(), got)
		}
	}
}

func TestOnlyOurOwnColourReachesTheTerminal(t *testing.T) {
	for _, colour := range []bool{true, false} {
		var out strings.Builder
		p := New(&out, workdir.Place{})
		p.colour = colour
		p.Table([]string{"VERDICT", "SKILL"}, [][]string{{"deny", "a\x1b[2J\r\u202eb"}})
		if text := out.String(); strings.Contains(text, "\x1b") != colour || strings.Contains(text, "\x1b[2J") || strings.ContainsAny(text, "\r\u202e") {
			t.Errorf("with colour %v: %q", colour, out.String())
		}
	}
}
