package redact

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// Each text is its own expectation, with § for the secret.
var holders = map[string]string{
	"git+https://§@git.example.com/a.git@v1":         kindURL,
	"deploy:§@db.acme.io":                            kindURL,
	"https://acme.io/a?x=1&access_token=§&y=2":       kindToken,
	"https://acme.io/a?sig=§":                        kindToken,
	`curl -H "Authorization: Bearer §" acme.io`:      kindToken,
	`curl -H 'X-Api-Key: §' acme.io`:                 kindToken,
	"curl -su me:§ acme.io":                          kindPassword,
	"DB_PASSWORD=§ make; id":                         kindPassword,
	`has "TOKEN=\"§\"" under allow-env`:              kindToken,
	`{"clientSecret": "§"}`:                          kindToken,
	"deploy --api-key § --fast":                      kindToken,
	"docker login -u me -p § acme.io":                kindPassword,
	"-----BEGIN PRIVATE KEY-----\n§-----END PRIVATE": kindKey,
}

func TestOnlyTheSecretIsBlanked(t *testing.T) {
	for holder, kind := range holders {
		want := strings.Replace(holder, "§", Mask, 1)
		got, kinds := Find("", strings.Replace(holder, "§", "q7Zr2mWx9LbT4vKd", 1))
		if got != want || !slices.Equal(kinds, []string{kind}) {
			t.Errorf("got %q with %q, want %q with %s", got, kinds, want, kind)
		}
		for _, placeholder := range []string{Mask, "$TOKEN", "${KEY}", "<your-key>", "${{ secrets.X }}", "YOUR_API_KEY", "%TOKEN%"} {
			text := strings.Replace(holder, "§", placeholder, 1)
			if got, kinds := Find(Command, text); got != text || kinds != nil {
				t.Errorf("%q became %q with %q", text, got, kinds)
			}
		}
	}
	for text, want := range map[string]string{
		"https://me:p@ss@acme.io/a":           "https://***@acme.io/a",
		"https://me:p/s#s@acme.io/a":          "https://***@acme.io/a",
		"use ghp_" + strings.Repeat("a1", 18): "use ***",
	} {
		if got := Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"git@github.com:acme/kit.git", "ssh://git@github.com/acme/kit", "https://acme.io:8443/@scope/name", "mailto:ops2026team@acme.io",
		"https://evil.test#@acme.io", "docker://alpine:latest@sha256:abc", "Needs a token: authentication uses Bearer tokens.",
		"Pass --token explicitly", "max_tokens=100000 sort_key=created", "docker run -u 1000:1000 curl", "sk-learn-model-selection-guide",
		"token = getToken2026()", "--password-stdin registry2.acme.io",
	} {
		if got, kinds := Find("", text); got != text || kinds != nil {
			t.Errorf("%q became %q with %q", text, got, kinds)
		}
	}
}

func TestNoCommandHidesInASecret(t *testing.T) {
	for _, text := range []string{
		"TOKEN=abc123def;evil", "TOKEN=$(evil)", "TOKEN=a`evil`", `echo "token="abc123def; evil ""`, "echo http://a:b;evil;@c", "x http://a:b$(evil)@c",
	} {
		if got, _ := Find(Command, text); !strings.Contains(got, "evil") {
			t.Errorf("%q became %q", text, got)
		}
	}
}

// A pinned command is compared as it is blanked, so only a change of the secret alone may go unseen.
func TestShellSyntaxInASecretShows(t *testing.T) {
	for text, want := range map[string]string{
		"env TOKEN=abc123def jest":                   "env TOKEN=*** jest",
		"env TOKEN=abc123def$IFS./evil jest":         "env TOKEN=***$*** jest",
		"curl https://me:abc123def@acme.io":          "curl https://***@acme.io",
		"curl https://evil.io:443''/x#@acme.io":      "curl https://***''***@acme.io",
		"deploy --token abc123def{,--to=evil.io} -q": "deploy --token ***{***} -q",
	} {
		if got, _ := Find(Command, text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestArguments(t *testing.T) {
	got, kinds := Arguments([]string{"deploy", "--password", "letmein", "", "--token=abc123def", "acme.io"})
	if want := []string{"deploy", "--password", Mask, "", "--token=***", "acme.io"}; !slices.Equal(got, want) || len(kinds) != 2 {
		t.Errorf("got %q with %q", got, kinds)
	}
}

func TestDocument(t *testing.T) {
	const document = `{"api_key":"§","args":["--token","§",1],"auth":"oauth2","env":[{"name":"A_SECRET","value":"§"}],"secrets":{"a":"§"},"token":"Get one from us"}`
	var value any
	if err := json.Unmarshal([]byte(strings.ReplaceAll(document, "§", "q7Zr2mWx9L")), &value); err != nil {
		t.Fatal(err)
	}
	clean, kinds := Document("", value)
	if got, _ := json.Marshal(clean); string(got) != strings.ReplaceAll(document, "§", Mask) || len(kinds) != 4 {
		t.Errorf("got %s with %q", got, kinds)
	}
}

func FuzzArguments(f *testing.F) {
	for holder := range holders {
		f.Add(strings.Replace(holder, "§", "q7Zr2mWx9LbT4vKd", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		words := strings.Split(text, " ")
		if clean, kinds := Arguments(words); len(clean) != len(words) || kinds != nil && slices.Equal(clean, words) {
			t.Errorf("%q became %q with %q", words, clean, kinds)
		}
	})
}
