package attestation

import (
	"crypto"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/base/signkey"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/report/reporttest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newKey returns a private key, and a folder with its public half.
func newKey(t *testing.T) (crypto.Signer, string) {
	private, public, err := signkey.Generate("P-256", nil)
	dir := testkit.Tree(t, map[string]string{"audits.key": string(private), "audits.pub": string(must(public, err))})
	return must(signkey.Load(filepath.Join(dir, "audits.key"))), dir
}

func TestOnlyTheSignedBytesFromATrustedKeyVerify(t *testing.T) {
	key, keys := newKey(t)
	stranger, _ := newKey(t)
	claim, sum, otherSum := report.FromAudit(reporttest.Sample("a")).Claim(), sha256.Sum256([]byte("report")), sha256.Sum256(nil)
	otherClaim := attest.Statement{Subjects: []attest.Subject{{Name: "a", Digest: map[string]string{"sha256": fmt.Sprintf("%x", sum)}}}, PredicateType: "https://example.com/build"}
	dir := testkit.Tree(t, map[string]string{
		"good.att":     string(must(Sign(claim, "renamed", sum[:], key))),
		"edited.att":   string(must(Sign(claim, "a", otherSum[:], key))),
		"stranger.att": string(must(Sign(claim, "a", sum[:], stranger))),
		"build.att":    string(must(attest.Sign(otherClaim, key))),
		"garbage.att":  "{",
	})
	verifier := must(NewVerifier([]string{keys}))
	for name, want := range map[string]string{
		"good": "audits<nil>", "edited": "changed after signing", "stranger": "does not verify", "build": "not an audit",
		"garbage": "does not verify", "unsigned": "there is no unsigned.att",
	} {
		signer, err := verifier.Verify(filepath.Join(dir, name), sum[:])
		if got := signer + fmt.Sprint(err); !strings.Contains(got, want) || (err == nil) != (name == "good") {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAttestationBindsDecisionsToDigests(t *testing.T) {
	key, keys := newKey(t)
	bundle := must(Sign(report.FromAudit(reporttest.Sample("a")).Claim(), "a", make([]byte, sha256.Size), key))
	claim := string(must(must(NewVerifier([]string{keys})).keys.Verify(bundle, time.Now())).Statement.Predicate)
	for _, want := range []string{
		fmt.Sprintf(`"policy_digest":%q`, reporttest.Digest("current")),
		fmt.Sprintf(`{"id":"scraper","digest":%q,"content_digest":%[1]q,"tier":"external","allow":false,"denied_by":["provenance.unreviewed"]}`, reporttest.Digest("scraper")),
	} {
		if !strings.Contains(claim, want) {
			t.Errorf("%s is missing from %s", want, claim)
		}
	}
}

func TestUnusableKeysAreErrors(t *testing.T) {
	_, keys := newKey(t)
	for _, path := range []string{filepath.Join(keys, "audits.key"), filepath.Join(keys, "absent.pub"), t.TempDir()} {
		if _, err := NewVerifier([]string{path}); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestVersion1StillVerifies(t *testing.T) {
	const path = "../../output/report/testdata/v1/audit.json"
	sum := sha256.Sum256(must(os.ReadFile(path)))
	if signer, err := must(NewVerifier([]string{"../../output/report/testdata/v1"})).Verify(path, sum[:]); signer != "audits" {
		t.Errorf("signer %q, error %v", signer, err)
	}
}
