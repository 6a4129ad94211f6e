package attest_test

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/base/signkey"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
	"github.com/skillvisa/skillvisa/lock"
)

var skillFiles = map[string]string{"SKILL.md": "# Notes\n", "docs.md": "a", "docs/two words.md": "b", "scripts/.gitignore": "c"}

// fixture is a skill, with a key that its verifier trusts as "team".
type fixture struct {
	dir      string
	listing  *lock.Listing
	key      *ecdsa.PrivateKey
	verifier *attest.Verifier
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{dir: testkit.Tree(t, skillFiles), key: testsign.NewKey()}
	f.listing = lock.Read(f.dir, nil)
	f.verifier = attest.NewVerifier([]attest.Signer{keySigner("team", f.key)})
	return f
}

func keySigner(name string, key *ecdsa.PrivateKey) attest.Signer {
	return attest.Signer{Name: name, Key: signkey.EncodePublic(&key.PublicKey)}
}

func (f *fixture) statement() attest.Statement {
	return testsign.Must(attest.SkillStatement("notes", f.listing))
}

func (f *fixture) sign(key *ecdsa.PrivateKey, chain ...*x509.Certificate) []byte {
	return testsign.Must(attest.Sign(f.statement(), key, chain...))
}

// verify judges the folder as it is now.
func (f *fixture) verify(signature []byte) attest.Result {
	return f.verifier.VerifySkill(signature, lock.Read(f.dir, nil), time.Now())
}

// forge signs any payload with any certificates, as Sign would refuse to.
func forge(payload string, key *ecdsa.PrivateKey, chain ...*x509.Certificate) []byte {
	material := object{"publicKey": object{"hint": signkey.Hint(&key.PublicKey)}}
	if len(chain) > 0 {
		var certificates []object
		for _, link := range chain {
			certificates = append(certificates, object{"rawBytes": link.Raw})
		}
		material = object{"x509CertificateChain": object{"certificates": certificates}}
	}
	digest, _ := signkey.Digest(&key.PublicKey, signedBytes([]byte(payload)))
	return testsign.Must(json.Marshal(object{
		"mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json", "verificationMaterial": material,
		"dsseEnvelope": object{"payloadType": "application/vnd.in-toto+json", "payload": []byte(payload),
			"signatures": []object{{"sig": testsign.Must(ecdsa.SignASN1(rand.Reader, key, digest))}}},
	}))
}

func signedBytes(payload []byte) []byte {
	return fmt.Appendf(nil, "DSSEv1 28 application/vnd.in-toto+json %d %s", len(payload), payload)
}

func (f *fixture) payload() string { return string(testsign.Must(json.Marshal(f.statement()))) }

type object = map[string]any

// edit changes a bundle after it was signed.
func edit(signature []byte, change func(bundle, envelope object)) []byte {
	var bundle object
	testsign.Must(0, json.Unmarshal(signature, &bundle))
	change(bundle, bundle["dsseEnvelope"].(object))
	return testsign.Must(json.Marshal(bundle))
}

func withPayload(signature []byte, payload string) []byte {
	return edit(signature, func(_, envelope object) { envelope["payload"] = base64.StdEncoding.EncodeToString([]byte(payload)) })
}
