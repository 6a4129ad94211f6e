package launch

import (
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
)

func TestAdvice(t *testing.T) {
	project := []string{scopeProject}
	for _, c := range []struct {
		output string
		access facts.Access
		want   string
	}{
		{output: "git: command not found", want: "--allow-exec NAME"},
		{output: "git: command not found", access: facts.Access{Read: project, Exec: []string{sandbox.Any}}},
		{output: "chmod on config.lock failed: operation not permitted", want: "--allow-write skill"},
		{output: "no such file or directory: 'a.pdf'", want: "--allow-read project"},
		{output: "no such file or directory: 'a.pdf'", access: facts.Access{Read: project}},
		{output: "read-only file system", access: facts.Access{Read: project}, want: "--allow-write project"},
		{output: "3 problems found"},
	} {
		if got := adviceFor(c.output, &c.access, sandbox.Basic); !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%q with %v: %q", c.output, c.access, got)
		}
	}
}
