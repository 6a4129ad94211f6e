// Package signkey reads and makes the keys and certificates that signatures use.
package signkey

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/sha256"
	_ "crypto/sha512" // for P-384 and P-521
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

// Supported returns key if OMS allows its type. The error is a noun phrase that names the key's type.
func Supported(key crypto.PublicKey) (*ecdsa.PublicKey, error) {
	kind := "a key of an unknown type"
	switch key := key.(type) {
	case *ecdsa.PublicKey:
		if hashFor(key) != 0 {
			return key, nil
		}
		kind = "a key on " + key.Params().Name
	case *rsa.PublicKey:
		kind = "an RSA key"
	case ed25519.PublicKey:
		kind = "an Ed25519 key"
	}
	return nil, fmt.Errorf("%s, and only ECDSA on P-256, P-384 or P-521 is supported", kind)
}

func hashFor(key *ecdsa.PublicKey) crypto.Hash {
	switch key.Curve {
	case elliptic.P256():
		return crypto.SHA256
	case elliptic.P384():
		return crypto.SHA384
	case elliptic.P521():
		return crypto.SHA512
	}
	return 0
}

// Digest hashes message with the hash that goes with a supported key's curve.
func Digest(key *ecdsa.PublicKey, message []byte) ([]byte, crypto.Hash) {
	algorithm := hashFor(key)
	hash := algorithm.New()
	hash.Write(message)
	return hash.Sum(nil), algorithm
}

// Hint is how an OMS bundle names a supported key: the hex SHA-256 of its PEM text.
func Hint(key *ecdsa.PublicKey) string {
	sum := sha256.Sum256(EncodePublic(key))
	return hex.EncodeToString(sum[:])
}

// EncodePublic writes a supported key as PEM.
func EncodePublic(key *ecdsa.PublicKey) []byte {
	der, _ := x509.MarshalPKIXPublicKey(key) // It fails only for other curves.
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
}

// MaySignCode reports whether the certificate's issuer allowed it to sign code. A certificate
// that a company's CA issued for a web server is not one.
func MaySignCode(leaf *x509.Certificate) bool {
	forCode := slices.Contains(leaf.ExtKeyUsage, x509.ExtKeyUsageCodeSigning)
	if leaf.KeyUsage == 0 {
		return forCode
	}
	forAnything := len(leaf.ExtKeyUsage)+len(leaf.UnknownExtKeyUsage) == 0 || slices.Contains(leaf.ExtKeyUsage, x509.ExtKeyUsageAny)
	return leaf.KeyUsage&x509.KeyUsageDigitalSignature != 0 && (forCode || forAnything)
}

// ParsePublic reads one PEM public key of a supported type.
func ParsePublic(content []byte) (*ecdsa.PublicKey, error) {
	blocks, err := pemBlocks(content, "PUBLIC KEY")
	if err != nil {
		return nil, err
	}
	if len(blocks) > 1 {
		return nil, errors.New("it holds several keys: give each a signer of its own")
	}
	parsed, err := x509.ParsePKIXPublicKey(blocks[0].Bytes)
	if err != nil {
		return nil, errors.New("the public key in it is damaged or of an unknown type")
	}
	key, err := Supported(parsed)
	if err != nil {
		return nil, fmt.Errorf("it holds %w", err)
	}
	return key, nil
}

// ParseCertificates reads one or more certificates, as PEM or as the DER that Windows exports.
func ParseCertificates(content []byte) ([]*x509.Certificate, error) {
	if certificates, err := x509.ParseCertificates(content); err == nil && len(certificates) > 0 {
		return certificates, nil
	}
	blocks, err := pemBlocks(content, "CERTIFICATE")
	if err != nil {
		return nil, err
	}
	certificates := make([]*x509.Certificate, len(blocks))
	for i, block := range blocks {
		if certificates[i], err = x509.ParseCertificate(block.Bytes); err != nil {
			return nil, fmt.Errorf("certificate %d in it is damaged: %w", i+1, err)
		}
	}
	return certificates, nil
}

// pemBlocks returns the blocks, at least one, whose type ends in kind.
func pemBlocks(content []byte, kind string) ([]*pem.Block, error) {
	content, _ = textfile.Decode(content)
	// PEM that was pasted out of a page or a YAML file is often indented.
	var text []byte
	for line := range bytes.Lines(textfile.UnixLines(content)) {
		text = append(append(text, bytes.TrimSpace(line)...), '\n')
	}
	var all []*pem.Block
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		all = append(all, block)
	}
	// pem.Decode passes over a block that it cannot read.
	if len(all) != bytes.Count(text, []byte("-----BEGIN ")) {
		return nil, errors.New("a PEM block in it is damaged or cut short")
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("it holds no PEM %s", kind)
	}
	first := all[0].Type
	wanted := slices.DeleteFunc(all, func(block *pem.Block) bool { return !strings.HasSuffix(block.Type, kind) })
	if len(wanted) == 0 {
		return nil, fmt.Errorf("it holds a PEM %.40q where a %s is needed", first, kind)
	}
	return wanted, nil
}
