package attest_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
	"github.com/skillvisa/skillvisa/lock"
)

func TestEachCurveVerifiesHereAndWithOpenSSL(t *testing.T) {
	for hash, curve := range map[string]elliptic.Curve{"sha256": elliptic.P256(), "sha384": elliptic.P384(), "sha512": elliptic.P521()} {
		t.Run(curve.Params().Name, func(t *testing.T) {
			f, key, root := newFixture(t), testsign.Must(ecdsa.GenerateKey(curve, rand.Reader)), testsign.NewRoot("root")
			signer, signature := keySigner("team", key), f.sign(key)
			f.verifier = attest.NewVerifier([]attest.Signer{signer, {Name: "vendor", Certificate: root.PEM()}})
			if got := f.verify(signature); got.Status != attest.Verified || got.Mode != "key" || got.Identity != fmt.Sprintf("%x", sha256.Sum256(signer.Key)) {
				t.Errorf("got %+v", got)
			}
			if got := f.verify(f.sign(key, root.Certify("leaf", key.Public()))); got.Status != attest.Verified || got.Mode != "certificate" {
				t.Errorf("got %+v", got)
			}

			if _, err := exec.LookPath("openssl"); err != nil {
				t.Skip("openssl is not installed")
			}
			var bundle struct {
				DSSEEnvelope struct {
					Payload    []byte
					Signatures []struct{ Sig []byte }
				}
			}
			testsign.Must(0, json.Unmarshal(signature, &bundle))
			signed := string(signedBytes(bundle.DSSEEnvelope.Payload))
			dir := testkit.Tree(t, map[string]string{
				"key": string(signer.Key), "sig": string(bundle.DSSEEnvelope.Signatures[0].Sig), "signed": signed, "altered": signed + " ",
			})
			for file, want := range map[string]bool{"signed": true, "altered": false} {
				openssl := exec.Command("openssl", "dgst", "-"+hash, "-verify", "key", "-signature", "sig", file)
				openssl.Dir = dir
				if output, err := openssl.CombinedOutput(); (err == nil) != want {
					t.Errorf("%s: openssl says %s", file, output)
				}
			}
		})
	}
}

func TestStatementRoundTrip(t *testing.T) {
	f, blob := newFixture(t), []byte("policy")
	statement := attest.Statement{
		Subjects:      []attest.Subject{{Name: "policy.tar.gz", Digest: map[string]string{"sha256": fmt.Sprintf("%x", sha256.Sum256(blob))}}},
		PredicateType: "https://example.com/policy/v1", Predicate: json.RawMessage(`{"serial":9007199254740993}`),
	}
	bundle := testsign.Must(attest.Sign(statement, f.key))
	if got, err := f.verifier.VerifyBlob(bundle, blob, time.Now()); err != nil || got.Signer != "team" || !reflect.DeepEqual(got.Statement, statement) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if got := f.verify(bundle); got.Status != attest.Unsupported {
		t.Errorf("as a skill's signature: got %+v", got)
	}

	digest := sha256.Sum256(blob)
	plain := edit(bundle, func(b, _ object) {
		b["dsseEnvelope"], b["messageSignature"] = nil, object{"signature": testsign.Must(ecdsa.SignASN1(rand.Reader, f.key, digest[:]))}
	})
	if got, err := f.verifier.VerifyBlob(plain, blob, time.Now()); err != nil || got.Signer != "team" {
		t.Errorf("a plain signature: got %+v, %v", got, err)
	}
	if _, err := f.verifier.Verify(plain, time.Now()); err == nil {
		t.Error("a plain signature passed as a statement")
	}

	for _, c := range []struct {
		bundle, blob []byte
		want         string
	}{
		{bundle, []byte("other"), "for other content"},
		{bundle, nil, "for other content"},
		{plain, []byte("other"), "is invalid"},
		{testsign.Must(attest.Sign(statement, testsign.NewKey())), blob, "is untrusted"},
		{forge(`{"subject":[]}`, f.key), blob, "not an in-toto statement"},
	} {
		if got, err := f.verifier.VerifyBlob(c.bundle, c.blob, time.Now()); got != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestSignRefuses(t *testing.T) {
	f, root := newFixture(t), testsign.NewRoot("root")
	for want, c := range map[string]struct {
		statement attest.Statement
		key       crypto.Signer
		chain     []*x509.Certificate
	}{
		"Ed25519":                    {f.statement(), ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), nil},
		"P-224":                      {f.statement(), testsign.Must(ecdsa.GenerateKey(elliptic.P224(), rand.Reader)), nil},
		"needs a subject":            {attest.Statement{}, f.key, nil},
		"not the key's own":          {f.statement(), f.key, []*x509.Certificate{root.Issue("leaf").Certificate}},
		"not meant for signing code": {f.statement(), root.Key, []*x509.Certificate{root.Certificate}},
	} {
		if _, err := attest.Sign(c.statement, c.key, c.chain...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestValidate(t *testing.T) {
	root, key := testsign.NewRoot("root").PEM(), keySigner("", testsign.NewKey()).Key
	for want, signer := range map[string]attest.Signer{
		"needs a name":             {Key: key},
		"exactly one":              {Name: "a", Key: key, Certificate: root},
		"must not be empty":        {Name: "a"},
		"only with certificate":    {Name: "a", Key: key, Subject: "b"},
		"only with identity":       {Name: "a", Key: key, Issuer: "b"},
		"64 hex digits":            {Name: "a", Certificate: root, Fingerprint: "aff3d05a"},
		"where a CERTIFICATE is":   {Name: "a", Certificate: key},
		"where a PUBLIC KEY is":    {Name: "a", Key: root},
		"needs an issuer":          {Name: "a", Identity: "b", TrustedRoot: root},
		"not a regular expression": {Name: "a", Identity: "^b$", Issuer: "c", TrustedRoot: root},
		"no Sigstore trusted root": {Name: "a", Identity: "b", Issuer: "c"},
	} {
		if err := signer.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, signer := range []attest.Signer{{Name: "a", Key: key}, {Name: "a", Certificate: root}, {Name: "a", Identity: "b", Issuer: "c", TrustedRoot: root}} {
		if err := signer.Validate(); err != nil {
			t.Error(err)
		}
	}
}

func TestSignatureFromVersion1StillVerifies(t *testing.T) {
	verifier := attest.NewVerifier([]attest.Signer{{Name: "team", Key: read(t, "testdata/v1/team.pub")}})
	got := verifier.VerifySkill(read(t, "testdata/v1/notes", attest.SignatureFile), lock.Read("testdata/v1/notes", nil), time.Now())
	if got.Status != attest.Verified || got.SignedName != "notes" {
		t.Errorf("got %+v", got)
	}
}
