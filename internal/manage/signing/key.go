package signing

import (
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/signkey"
)

// WithKey signs with the private key in a file, and in certificate mode if chainPath is not empty.
func WithKey(keyPath, chainPath string, now time.Time) (Method, error) {
	key, err := signkey.Load(keyPath)
	if err != nil {
		return nil, err
	}
	var chain []*x509.Certificate
	if chainPath != "" {
		if chain, err = signkey.LoadChain(chainPath); err != nil {
			return nil, err
		}
		leaf := slices.IndexFunc(chain, func(c *x509.Certificate) bool { return key.PublicKey.Equal(c.PublicKey) })
		if leaf < 0 {
			return nil, fmt.Errorf("no certificate in %s is for the key %s", chainPath, keyPath)
		}
		chain = slices.Concat(chain[leaf:leaf+1], chain[:leaf], chain[leaf+1:])
		if from, until := chain[0].NotBefore, chain[0].NotAfter; now.Before(from) || now.After(until) {
			return nil, fmt.Errorf("the certificate in %s is valid only from %s until %s; get a current one",
				chainPath, from.Format(time.RFC3339), until.Format(time.RFC3339))
		}
	}
	return func(statement attest.Statement) ([]byte, error) { return attest.Sign(statement, key, chain...) }, nil
}

// Pair names the files of a new key.
type Pair struct {
	Private   string `json:"private"`
	Public    string `json:"public"`
	Encrypted bool   `json:"encrypted"`
}

// GeneratePair writes a private key to path, and its public half beside it as .pub. It replaces no file.
func GeneratePair(path, curve string) (Pair, error) {
	pair := Pair{Private: path, Public: strings.TrimSuffix(strings.TrimSuffix(path, ".key"), ".pem") + ".pub"}
	for _, file := range []string{pair.Private, pair.Public} {
		if _, err := os.Lstat(file); err == nil {
			return Pair{}, fmt.Errorf("%s exists already; name another file with --key", file)
		}
	}
	passphrase, err := signkey.NewPassphrase()
	if err != nil {
		return Pair{}, err
	}
	pair.Encrypted = len(passphrase) > 0
	private, public, err := signkey.Generate(curve, passphrase)
	if err != nil {
		return Pair{}, err
	}
	if err := create(pair.Private, private, 0o600); err != nil {
		return Pair{}, err
	}
	if err := create(pair.Public, public, 0o644); err != nil {
		return Pair{}, errors.Join(err, os.Remove(pair.Private))
	}
	return pair, nil
}

// create leaves the whole file or none, and unlike a rename cannot land on a key that appeared meanwhile.
func create(path string, content []byte, perm os.FileMode) error {
	if _, err := atomicfile.Follow(path); err != nil {
		return err
	}
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	var file *os.File
	if err == nil {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, safefs.Cause(err))
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(fmt.Errorf("cannot write %s: %w", path, safefs.Cause(err)), os.Remove(path))
	}
	return nil
}
