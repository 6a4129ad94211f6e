package attest_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"path/filepath"
	"testing"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
	"github.com/skillvisa/skillvisa/lock"
)

// BenchmarkVerifySkill times one signature, taking NVIDIA's 100 in turn.
func BenchmarkVerifySkill(b *testing.B) {
	dir := testkit.Vectors(b, "nvidia")
	signers := []attest.Signer{{Name: "nvidia", Certificate: read(b, dir, "nv-agent-root-cert.pem")}}
	var signatures [][]byte
	var listings []*lock.Listing
	for _, row := range expectations(b, dir, 100) {
		signatures = append(signatures, read(b, dir, row["case"], attest.SignatureFile))
		listings = append(listings, lock.Read(filepath.Join(dir, row["case"]), nil))
	}
	shared := attest.NewVerifier(signers)
	for name, verifier := range map[string]func() *attest.Verifier{
		"new chain":   func() *attest.Verifier { return attest.NewVerifier(signers) },
		"known chain": func() *attest.Verifier { return shared },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i = (i + 1) % len(signatures) {
				verifier().VerifySkill(signatures[i], listings[i], vectorTime)
			}
		})
	}
}

// BenchmarkBareP384 is the floor under BenchmarkVerifySkill.
func BenchmarkBareP384(b *testing.B) {
	key, digest := testsign.Must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)), make([]byte, 48)
	signature := testsign.Must(ecdsa.SignASN1(rand.Reader, key, digest))
	for b.Loop() {
		ecdsa.VerifyASN1(&key.PublicKey, digest, signature)
	}
}
