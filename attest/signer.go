// Package attest verifies and makes OpenSSF Model Signing (OMS) signatures, and
// other in-toto statements in Sigstore bundles.
//
// To verify, make a [Verifier] from the signers that you trust. It opens no file and
// no connection, and trusts neither the system's roots nor anything that a bundle
// carries. To sign a skill, pass the result of [SkillStatement] to [Sign].
package attest

import (
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/sigstore/sigstore-go/pkg/verify"

	"github.com/skillvisa/skillvisa/internal/base/signkey"
)

// Signer is somebody whose signatures are trusted. Exactly one of Certificate, Key and Identity is set.
type Signer struct {
	Name string
	// Certificate holds PEM root certificates. Subject (a common name, or a whole RFC 2253
	// name) and Fingerprint (hex SHA-256) narrow it to one leaf.
	Certificate []byte
	Subject     string
	Fingerprint string
	// Key is a PEM public key.
	Key []byte
	// Identity and Issuer name a keyless signer, checked against the Sigstore TrustedRoot (JSON).
	// Identity must match whole; "*" in it stands for any text. Issuer is exact.
	Identity    string
	Issuer      string
	TrustedRoot []byte
}

// Validate says why the signer could never match a signature. It is quick enough for every
// start, because it leaves the parsing of TrustedRoot to the first signature that needs it.
func (s Signer) Validate() error {
	if _, err := s.prepare(); err != nil {
		return fmt.Errorf("signer %q: %w", s.Name, err)
	}
	return nil
}

// anchor is a Signer with its material parsed.
type anchor struct {
	Signer
	roots    []*x509.Certificate
	key      *ecdsa.PublicKey
	sigstore func() (*verify.Verifier, error)
}

func (s Signer) prepare() (*anchor, error) {
	if err := s.checkFields(); err != nil {
		return nil, err
	}
	a := &anchor{Signer: s}
	var err error
	switch {
	case len(s.Certificate) > 0:
		if a.roots, err = signkey.ParseCertificates(s.Certificate); err != nil {
			return nil, fmt.Errorf("certificate: %w", err)
		}
		if s.Fingerprint != "" {
			a.Fingerprint, err = normalFingerprint(s.Fingerprint)
		}
	case len(s.Key) > 0:
		if a.key, err = signkey.ParsePublic(s.Key); err != nil {
			return nil, fmt.Errorf("key: %w", err)
		}
	default:
		a.sigstore = sync.OnceValues(func() (*verify.Verifier, error) { return newSigstoreVerifier(s.TrustedRoot) })
	}
	return a, err
}

func (s Signer) checkFields() error {
	modes := 0
	for _, size := range []int{len(s.Certificate), len(s.Key), len(s.Identity)} {
		modes += min(size, 1)
	}
	keyless := s.Identity != ""
	switch {
	case s.Name == "":
		return errors.New("it needs a name")
	case modes != 1:
		return errors.New("it needs exactly one of certificate, key and identity, and that one must not be empty")
	case len(s.Certificate) == 0 && s.Subject+s.Fingerprint != "":
		return errors.New("subject and fingerprint go only with certificate")
	case !keyless && (s.Issuer != "" || len(s.TrustedRoot) > 0):
		return errors.New("issuer and trusted_root go only with identity")
	case keyless && s.Issuer == "":
		return errors.New("identity needs an issuer, such as https://token.actions.githubusercontent.com")
	case strings.HasPrefix(s.Identity, "^") || strings.Contains(s.Identity, `\`):
		return errors.New("identity is not a regular expression: write it out, with * for any text")
	case keyless && len(s.TrustedRoot) == 0:
		return errors.New("it is keyless, and there is no Sigstore trusted root: " +
			"fetch one into its layer with `skillvisa trust update [DIR]`, or name one with trusted_root")
	}
	return nil
}

// normalFingerprint accepts the spellings of openssl, browsers and our own facts.
func normalFingerprint(text string) (string, error) {
	digits := strings.TrimPrefix(strings.ToLower(text), "sha256:")
	digits = strings.NewReplacer(":", "", " ", "").Replace(digits)
	if sum, err := hex.DecodeString(digits); err != nil || len(sum) != sha256.Size {
		return "", errors.New("fingerprint must be the SHA-256 of the leaf certificate, as 64 hex digits")
	}
	return "sha256:" + digits, nil
}
