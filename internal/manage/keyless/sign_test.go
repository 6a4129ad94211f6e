package keyless

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
	"github.com/skillvisa/skillvisa/lock"
)

const workflow = "https://git.example.com/acme/skills/release.yml@refs/heads/main"

func startSigstore(t *testing.T) *testsign.Sigstore {
	sigstore := testsign.NewSigstore()
	t.Cleanup(sigstore.Close)
	return sigstore
}

func signSkill(t *testing.T, trustedRoot, signingConfig []byte, token string) ([]byte, *lock.Listing, error) {
	t.Helper()
	dir := testkit.Tree(t, map[string]string{"root": string(trustedRoot), "config": string(signingConfig), "notes/SKILL.md": "# Notes\n"})
	listing := lock.Read(filepath.Join(dir, "notes"), nil)
	instance, err := Open(filepath.Join(dir, "root"), filepath.Join(dir, "config"))
	if err != nil {
		return nil, nil, err
	}
	bundle, err := testsign.Must(instance.Signer(token)).Sign(t.Context(), testsign.Must(attest.SkillStatement("notes", listing)))
	return bundle, listing, err
}

func TestSignThenVerify(t *testing.T) {
	sigstore, other := startSigstore(t), startSigstore(t)
	for _, rekorVersion := range []uint32{1, 2} {
		bundle, listing, err := signSkill(t, sigstore.TrustedRoot(), sigstore.SigningConfig(rekorVersion), testsign.Token(workflow))
		if err != nil {
			t.Fatalf("Rekor v%d: %v", rekorVersion, err)
		}
		for _, c := range []struct {
			identity, issuer string
			root             []byte
			want             string
		}{
			{workflow, testsign.Issuer, sigstore.TrustedRoot(), attest.Verified},
			{"https://git.example.com/acme/*@refs/heads/main", testsign.Issuer, sigstore.TrustedRoot(), attest.Verified},
			{"https://git.example.com/acme/skills", testsign.Issuer, sigstore.TrustedRoot(), attest.Untrusted},
			{"git.example.com/*", testsign.Issuer, sigstore.TrustedRoot(), attest.Untrusted},
			{workflow, testsign.Issuer + ".net", sigstore.TrustedRoot(), attest.Untrusted},
			{workflow, testsign.Issuer, []byte("{}"), attest.Untrusted},
			{workflow, testsign.Issuer, other.TrustedRoot(), attest.Invalid},
		} {
			verifier := attest.NewVerifier([]attest.Signer{{Name: "ci", Identity: c.identity, Issuer: c.issuer, TrustedRoot: c.root}})
			// The certificate lasts minutes, and what counts is that it was valid when the signature was logged.
			got := verifier.VerifySkill(bundle, listing, time.Now().AddDate(5, 0, 0))
			if got.Status != c.want || (len(got.Signers) == 1) != (c.want == attest.Verified) || got.Mode != "keyless" || got.Expired ||
				got.Identity != workflow || got.SourceRepository != testsign.Repository || got.SourceCommit != testsign.Commit {
				t.Errorf("Rekor v%d, %s at %s: got %+v, want %s", rekorVersion, c.identity, c.issuer, got, c.want)
			}
		}

		verifier := attest.NewVerifier([]attest.Signer{{Name: "ci", Identity: workflow, Issuer: testsign.Issuer, TrustedRoot: sigstore.TrustedRoot()}})
		unlogged := bytes.Replace(bundle, []byte(`"tlogEntries"`), []byte(`"elsewhere"`), 1)
		if got := verifier.VerifySkill(unlogged, listing, time.Now()); got.Status != attest.Invalid {
			t.Errorf("with no log entry: got %+v", got)
		}
	}
}

func TestSignRefuses(t *testing.T) {
	sigstore, other := startSigstore(t), startSigstore(t)
	root, config, token := sigstore.TrustedRoot(), sigstore.SigningConfig(1), testsign.Token(workflow)
	for want, c := range map[string]struct {
		root, config []byte
		token        string
	}{
		"not a Sigstore trusted root":          {config, config, token},
		"not a Sigstore signing configuration": {root, root, token},
		"401":                                  {root, config, token + "x"},
		"stale or another instance's":          {other.TrustedRoot(), config, token},
	} {
		if _, _, err := signSkill(t, c.root, c.config, c.token); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), c.token) {
			t.Errorf("got %v, want %q and no token", err, want)
		}
	}
	if _, err := Open(filepath.Join(t.TempDir(), TrustedRootFile), ""); err == nil || !strings.Contains(err.Error(), "trust update") {
		t.Errorf("with no trusted root: %v", err)
	}
}

func TestTokenNeedsTLSBeyondLoopback(t *testing.T) {
	for address, want := range map[string]bool{
		"https://ca.example.com": true, "http://localhost:1": true, "http://127.0.0.1:1": true, "http://[::1]:1": true,
		"http://ca.example.com": false, "http://localhost.example.com": false, "ca.example.com": false, ":": false,
	} {
		if keepsSecrets(address) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}
