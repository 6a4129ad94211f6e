package signkey

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"github.com/youmark/pkcs8"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

const maxFileSize = 1 << 20

// Load reads an ECDSA private key from a PEM file: PKCS #8, SEC 1 or cosign's, encrypted or not.
// For an encrypted one it takes the passphrase from PassphraseVariable, or else asks at the terminal.
func Load(path string) (*ecdsa.PrivateKey, error) {
	content, err := safefs.ReadFile(path, maxFileSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key %s: %w", path, safefs.Cause(err))
	}
	key, err := parsePrivate(content, func() ([]byte, error) { return passphrase(path) })
	if err != nil {
		return nil, fmt.Errorf("cannot use the key %s: %w", path, err)
	}
	return key, nil
}

// LoadChain reads the certificates in a file.
func LoadChain(path string) ([]*x509.Certificate, error) {
	content, err := safefs.ReadFile(path, maxFileSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read the certificates %s: %w", path, safefs.Cause(err))
	}
	chain, err := ParseCertificates(content)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificates %s: %w", path, err)
	}
	return chain, nil
}

func parsePrivate(content []byte, ask func() ([]byte, error)) (*ecdsa.PrivateKey, error) {
	blocks, err := pemBlocks(content, "PRIVATE KEY")
	if err != nil {
		return nil, err
	}
	if len(blocks) > 1 {
		return nil, errors.New("it holds several keys")
	}
	block := blocks[0]
	failure := errors.New("it is damaged, or is not PKCS #8, SEC 1 or cosign's format")
	var secret []byte
	if strings.HasPrefix(block.Type, "ENCRYPTED ") || block.Headers["DEK-Info"] != "" {
		if secret, err = ask(); err != nil {
			return nil, err
		}
		failure = errors.New("the passphrase is wrong, or the file is damaged")
	}
	signer, ok := decodePrivate(block, secret).(crypto.Signer)
	if !ok {
		return nil, failure
	}
	key, ok := signer.(*ecdsa.PrivateKey)
	if _, err := Supported(signer.Public()); err != nil || !ok {
		return nil, fmt.Errorf("it is %w; `skillvisa sign --generate-key` makes such a key", err)
	}
	return key, nil
}

// decodePrivate returns nil for a key that it cannot decrypt or parse.
func decodePrivate(block *pem.Block, secret []byte) (key crypto.PrivateKey) {
	// The PKCS #8 decrypter panics on an IV or a ciphertext of the wrong length.
	defer func() {
		if recover() != nil {
			key = nil
		}
	}()
	key, err := cryptoutils.UnmarshalPEMToPrivateKey(pem.EncodeToMemory(block), cryptoutils.StaticPasswordFunc(secret))
	if err != nil {
		return nil
	}
	return key
}

// Generate makes a key on the named curve and returns both halves as PEM.
// With a passphrase, the private half is encrypted in a form that openssl reads.
func Generate(curveName string, secret []byte) (private, public []byte, err error) {
	curves := map[string]elliptic.Curve{"P256": elliptic.P256(), "P384": elliptic.P384(), "P521": elliptic.P521()}
	curve := curves[strings.ReplaceAll(strings.ToUpper(curveName), "-", "")]
	if curve == nil {
		return nil, nil, fmt.Errorf("unknown curve %q: use P-256, P-384 or P-521", curveName)
	}
	key, err := ecdsa.GenerateKey(curve, rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	block := &pem.Block{Type: "PRIVATE KEY"}
	if len(secret) > 0 {
		block.Type = "ENCRYPTED PRIVATE KEY"
	}
	block.Bytes, err = pkcs8.MarshalPrivateKey(key, secret, &pkcs8.Opts{
		Cipher:  pkcs8.AES256CBC,
		KDFOpts: pkcs8.PBKDF2Opts{SaltSize: 16, IterationCount: 600_000, HMACHash: crypto.SHA256},
	})
	if err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(block), EncodePublic(&key.PublicKey), nil
}
