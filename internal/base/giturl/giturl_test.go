package giturl

import (
	"strings"
	"testing"
)

var addresses = []struct {
	address, source string
	exact           bool
}{
	{"https://github.com/acme/kit", "github.com/acme/kit", true},
	{"https://GitHub.com/Acme/Kit.git/", "github.com/acme/kit", true},
	{"git@github.com:acme/kit.git", "github.com/acme/kit", true},
	{"ssh://git@github.com:22/acme/kit.git", "github.com/acme/kit", true},
	{"ssh://git@ssh.github.com:443/acme/kit.git", "github.com/acme/kit", true},
	{"git+https://me:p@ss@github.com:443/acme/kit", "github.com/acme/kit", true},
	{"https://github.com:0443/acme/kit", "github.com/acme/kit", true},
	{"https://github.com:/acme/kit", "github.com/acme/kit", true},
	{"ssh://git@ssh.github.com:0443/acme/kit", "github.com/acme/kit", true},
	{"https://%67ithub.com/acme/kit", "github.com/acme/kit", false},
	{"https::https://github.com/acme/kit", "github.com/acme/kit", false},
	{"ssh+git://git@github.com/acme/kit", "github.com/acme/kit", false},
	{"git@[github.com]:acme/kit", "github.com/acme/kit", false},
	{"[git@github.com:22]:acme/kit", "github.com/acme/kit", false},
	{"ssh://git@[github.com]:22/acme/kit", "github.com/acme/kit", false},
	{"work:acme/kit", "work/acme/kit", true},

	// Look-alikes stay apart.
	{"https://git.example/Acme/kit", "git.example/Acme/kit", true},
	{"https://github.com:8443/acme/kit", "github.com:8443/acme/kit", true},
	{"https://github.com@evil.example/acme/kit", "evil.example/acme/kit", true},
	{"https://github.com.evil.example/acme/kit", "github.com.evil.example/acme/kit", true},
	{"https://evil.example/@github.com/acme/kit", "evil.example/@github.com/acme/kit", false},
	{"me:secret@github.com:acme/kit", "", false},
	{"https://me:se/cret@github.com/acme/kit", "", false},
	{"https://github.com/acme/../evil/kit", "github.com/evil/kit", false},
	{"https://github.com/acme/%2e%2e/evil/kit", "github.com/evil/kit", false},
	{"https://github.com/evil/kit?/../../acme/kit", "github.com/evil/kit", false},
	{"https://github.com/acme/\u212ait", "github.com/acme/kit", false},
	{"https://evil.example#@github.com/acme/kit", "", false},
	{`https://evil.example\@github.com/acme/kit`, "", false},
	{"ssh://evil.example%2f@github.com/acme/kit", "", false},

	{"/srv/kit", "", false},
	{"github.com/acme/kit", "", false},
	{`C:\src\kit`, "", false},
	{"file:///srv/kit", "", false},
	{"ext::sh github.com/acme/kit", "", false},
	{"https://github.com", "", false},
}

func TestSource(t *testing.T) {
	for _, c := range addresses {
		if source, exact := Source(c.address); source != c.source || exact != c.exact {
			t.Errorf("%s: got %q, %v", c.address, source, exact)
		}
	}
}

func TestPattern(t *testing.T) {
	for text, want := range map[string]string{
		"github.com/Acme/*": "github.com/acme/*", "https://github.com/acme/kit.git/": "github.com/acme/kit", "git@github.com:acme/*": "github.com/acme/*",
		"git.example:8443/Team/**": "git.example:8443/Team/**", "*.acme.example/**": "*.acme.example/**", "work:acme/kit": "work/acme/kit", "**": "**",
		"github.com": "no repository", "github.com/acme": "github.com/acme/*", "github.com/*": "no repository", "acme/kit": "no host",
		"github.com/acme/kit/tree/main": "more than a repository", "github.com/acme/../evil": "write a host", "github.com/{a,b}/*": "write a host",
		"github.com/a/*, github.com/b/*": "write a host",
	} {
		got, err := Pattern(text)
		if again, _ := Pattern(got); err == nil && (got != want || again != got) || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func FuzzSource(f *testing.F) {
	for _, c := range addresses {
		f.Add(c.address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		if source, exact := Source(address); exact && (strings.ContainsAny(source, "@*? ") || strings.Contains(source, "/../")) {
			t.Errorf("%q gives %q", address, source)
		}
	})
}
